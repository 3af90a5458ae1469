"""Abusing the envs, for the short test and for the long benchmark."""

import gymnasium as gym
import numpy as np
from support import G

from vehgym.params.files import merge, validate
from vehgym.params.vehicle import Vehicle, load_vehicle
from vehgym.sim.layout import LANES, as_rows
from vehgym.tasks.options import resolve

PARTS = ("body", "front", "rear", "tire", "steering", "brakes", "driveline")
LONGEST = {"time_limit": 20.0, "trip_time": 60.0}


def edge_vehicle(task, base, rng, changes=12):
    """Pushes parameters toward an end of their range, one by one, as far as is accepted."""
    car = load_vehicle(base)
    for _ in range(changes):
        part = str(rng.choice(PARTS))
        ranged = {
            name: field.metadata
            for name, field in type(getattr(car, part)).model_fields.items()
            if field.annotation is float and len(field.metadata) == 2
        }
        name = str(rng.choice(list(ranged)))
        now, (low, high) = getattr(getattr(car, part), name), ranged[name]
        end = low.ge if rng.random() < 0.5 else high.le
        for share in (1.0, 0.9, 0.7, 0.4, 0.2, 0.1):
            try:
                data = merge(car.model_dump(), {part: {name: now + share * (end - now)}})
                changed = validate(Vehicle, data, "edge")
                resolve(task, vehicle=changed).pack()
            except ValueError:
                continue
            car = changed
            break
    return car


def edge_conditions(task, rng, count=4):
    chosen = (task.conditions[i] for i in rng.choice(len(task.conditions), count, replace=False))
    pins = {
        c.name: c.low if rng.random() < 0.5 else min(c.high, LONGEST.get(c.name, np.inf))
        for c in chosen
    }
    return pins | ({"other_surface": "ice"} if pins.keys() & task.patches else {})


def soak(task, ticks, rng, size=64, **options):
    """Returns the ticks that were run. A fault is an AssertionError."""
    size += -size % LANES  # the checks read whole tiles
    envs = gym.make_vec(task.env_id, size, threads=1, observation="state", **options)
    envs.reset(seed=int(rng.integers(1 << 30)))
    batch, space = envs.batch, envs.action_space
    low, high = (0, space.nvec - 1) if hasattr(space, "nvec") else (space.low, space.high)
    space.seed(int(rng.integers(1 << 30)))
    layout, per_step = task.layout, batch.options.ticks_per_decision
    numbers = layout.rows(
        path for path, s in layout.signals.items() if not s.integer and "metrics." not in path
    )
    bound, done = Bound(batch), 0
    while done < ticks:
        bang = np.where(rng.random(space.shape) < 0.6, high, low)
        actions = bang if rng.random() < 0.6 else space.sample()
        for _ in range(int(rng.integers(1, 60)) // per_step + 1):
            observations, rewards, *_ = envs.step(actions)
            done += size * per_step
        assert observations in envs.observation_space
        assert np.isfinite(rewards).all()
        broken = ~np.isfinite(as_rows(batch.tiles)[:, numbers]).all(axis=(0, 2))
        assert not broken.any(), f"rows {numbers[broken][:5]} are not finite"
        bound.check()
    return done


class Bound:
    """The motion's energy cannot pass what it began with, plus all that fuel and slopes can add."""

    def __init__(self, batch):
        self.tiles, self.vehicle = batch.tiles, batch.options.vehicle

    def check(self):
        tiles, vehicle = self.tiles, self.vehicle
        car, groups = tiles["car"], tiles.dtype.names
        start = tiles["conditions"]["speed"] if "trip" not in groups else 70.0
        turning = 4 * max(vehicle.front.wheel_inertia, vehicle.rear.wheel_inertia)
        given = 0.5 * (1 / car["per_mass"] + turning / vehicle.tire.radius**2) * (1.03 * start) ** 2
        if "engine" in groups:
            engine = vehicle.driveline.engine
            given += 32e6 * tiles["engine"]["fuel"] + engine.inertia * engine.max_speed**2
        slope = np.abs(tiles["conditions"]["grade"]) + 0.4 * ("trip" in groups)
        given += G * (slope * car["distance"] + 1.0) / car["per_mass"]
        moving = 0.5 * car["speed"] ** 2 / car["per_mass"]
        moving += 0.5 * car["yaw_rate"] ** 2 / car["per_yaw_inertia"]
        yawing = 0.5 * (start / 15.0) ** 2 / car["per_yaw_inertia"]  # of a start in a curve
        assert (moving <= given + yawing).all(), (
            f"energy grew by {(moving / given).max():.3g} times"
        )
