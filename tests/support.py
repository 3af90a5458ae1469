"""Helpers that several test files share."""

import numpy as np

import vehgym
from vehgym.params.assets import read_asset
from vehgym.params.files import merge, validate
from vehgym.params.gearbox import Gearbox
from vehgym.params.vehicle import Vehicle, load_vehicle
from vehgym.tasks import TASK_NAMES, get_task

TASKS = [get_task(name) for name in TASK_NAMES]
ACTION_KINDS = (0, 1)
G = 9.81
VEHICLES = ("sedan", "hatchback", "suv")
NO_LOSSES = {"body": {"drag_area": 0.0}, "tire": {"rolling_resistance": 0.0}}


def load_gearbox(source):
    return validate(Gearbox, *read_asset("gearbox", source))


def vehicle(base="sedan", *changes, **tables):
    """A shipped vehicle with some values changed."""
    data = load_vehicle(base).model_dump()
    for change in (*changes, tables):
        data = merge(data, change)
    return validate(Vehicle, data, "test vehicle")


def axle_distances(car):
    """From the whole car's center of mass to the front and the rear axle."""
    front = (
        car.body.mass * car.front.distance + 2 * car.rear.unsprung_mass * car.wheelbase
    ) / car.mass
    return front, car.wheelbase - front


def center_height(car):
    return (
        car.body.mass * car.body.height + (car.mass - car.body.mass) * car.tire.radius
    ) / car.mass


def stopping_distance(run):
    stopped = np.flatnonzero(run["vx"] < 0.02)
    assert len(stopped), "the car did not stop"
    return run["distance"][stopped[0]]


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def random_actions(env, steps, seed=0):
    """Violent actions that brake more than they release, so that episodes end."""
    space, rng = env.action_space, np.random.default_rng(seed)
    if hasattr(space, "nvec"):
        return rng.integers(0, space.nvec, (steps, *space.shape))
    if space.dtype.kind == "i":  # a batch of discrete actions
        return rng.integers(0, space.high + 1, (steps, *space.shape))
    return rng.uniform(-0.7, 1.0, (steps, *space.shape)).astype(np.float32)


def fixed(rule):
    """A controller that ignores what it sees: `rule(rng, shape)` gives its actions."""

    class Fixed(vehgym.Controller):
        def __call__(self, observations):
            shape = (len(observations), self.context.action_count)
            return rule(np.random.default_rng(next(ticks)), shape)

    ticks = iter(range(10**9))
    return Fixed
