"""Where a driven car's energy went, from its recording.

Each term comes from its own forces and speeds. None is a remainder, so the balance is a check.
"""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from vehgym.params.driveline import Driveline
from vehgym.params.files import validate
from vehgym.params.vehicle import Vehicle
from vehgym.physics.body import drag
from vehgym.physics.common import GRAVITY
from vehgym.physics.wheel import ackermann
from vehgym.sim.car import CAR
from vehgym.sim.conditions import CAR_CONDITIONS
from vehgym.sim.driveline_model import describe_driveline, require_driveline
from vehgym.sim.layout import TICK, WHEELS, Layout, Record, Tile, axle_of, pack, side_of
from vehgym.sim.model import DEFAULT_STEP, describe_model
from vehgym.sim.recording import Recording
from vehgym.sim.start import start_car
from vehgym.sim.step import patch_velocity, travel, travel_rate

_ALL: int = slice(None)  # type: ignore[assignment]  # as a lane, it gives a law every sample at once
_AXLES = [axle_of(wheel) for wheel in range(len(WHEELS))]


@dataclass(frozen=True)
class EnergyBalance:
    """In joules. `stored` holds changes from the first sample to the last."""

    engine_work: float
    stored: dict[str, float]
    losses: dict[str, float]

    @property
    def mismatch(self) -> float:
        """What is unaccounted for, as a share of all the energy given: by engine and stores."""
        given = self.engine_work - sum(min(change, 0.0) for change in self.stored.values())
        missing = self.engine_work - sum(self.stored.values()) - sum(self.losses.values())
        return missing / given if given else 0.0


def energy_balance(run: Recording) -> EnergyBalance:
    """For a run of the shift task, or of `simulate` with a gear.

    `engine_work` is what the crank gave; what it took back is the loss `engine_braking`.
    """
    if "shaft_twist" not in run or "vehicle" not in run.meta:
        raise ValueError("an energy balance needs the recording of a car with its driveline")
    vehicle = validate(Vehicle, run.meta["vehicle"], "the recording's vehicle")
    line, model = require_driveline(vehicle), pack(describe_model(vehicle)).view(np.recarray)[0]
    car, crank = _replay_car(run, model), run["engine_torque"] * run["engine_speed"]
    stores = _driveline_stores(run, line) | _chassis_stores(car, model)
    powers = {
        "engine_braking": np.maximum(-crank, 0.0),
        **_driveline_powers(run, line),
        **_chassis_powers(car, model),
    }
    return EnergyBalance(
        _integrate(np.maximum(crank, 0.0)),
        {name: float(energy[-1] - energy[0]) for name, energy in stores.items()},
        {
            "clutches": float((run["clutch_heat"][-1] - run["clutch_heat"][0]).sum()),
            **{name: _integrate(power) for name, power in powers.items()},
        },
    )


def _integrate(power: np.ndarray) -> float:
    """Over time, which is the last axis, and over the wheels."""
    return float(np.trapezoid(power, dx=TICK).sum())


def _driveline_stores(run: Recording, line: Driveline) -> dict[str, np.ndarray]:
    shafts = [run[f"{name}_speed"] for name in ("engine", "turbine", "output")]
    speeds = np.column_stack([run["clutch_slip"], *shafts])
    mobility = describe_driveline(line, DEFAULT_STEP)["parts"]["response"] / DEFAULT_STEP
    return {
        "driveline_spin": 0.5 * (speeds @ np.linalg.pinv(mobility, 1e-10) * speeds).sum(axis=1),
        "shaft_twist": line.shaft_stiffness * run["shaft_twist"] ** 2,  # half of it in each of two
    }


def _driveline_powers(run: Recording, line: Driveline) -> dict[str, np.ndarray]:
    driven = slice(0, 2) if line.driven == "front" else slice(2, 4)
    differential = run["output_speed"] / line.final_drive
    twist_rate = differential - run["wheel_speed"][:, driven].mean(axis=1)
    pumped = run["impeller_torque"] * run["engine_speed"]
    geared = run["output_torque"] * run["output_speed"]
    return {
        "converter": pumped - run["turbine_torque"] * run["turbine_speed"],
        "gears": geared - 2.0 * run["shaft_torque"] * differential,
        "shaft_damping": 2.0 * line.shaft_damping * twist_rate**2,
    }


def _replay_car(run: Recording, model: Record) -> Tile:
    """A car whose lanes are the samples, with the parameters that the run's conditions give."""
    layout = Layout(car=CAR, conditions=CAR_CONDITIONS)
    tile = layout.allocate(1).view(np.recarray)[0]
    for condition in CAR_CONDITIONS:
        tile.conditions[condition.name][0] = run.meta["conditions"][condition.name]
    start_car(tile.car, tile.conditions, 0, model, 0.0)
    car = SimpleNamespace(
        **{s.name: run[s.name].T if s.recorded else tile.car[s.name][..., :1] for s in CAR}
    )
    offsets = np.array([[side_of(0)], [side_of(1)]]) * model.half_track[0] / model.wheelbase
    car.steer_sine, car.steer_cosine = np.vectorize(ackermann)(
        np.sin(car.steer), np.cos(car.steer), offsets
    )
    return car


def _chassis_stores(car: Tile, model: Record) -> dict[str, np.ndarray]:
    travels = np.array([travel(wheel, car, _ALL, model) for wheel in range(len(WHEELS))])
    motion = (car.vx**2 + car.vy**2) / car.per_mass + car.yaw_rate**2 / car.per_yaw_inertia
    ride = car.heave_rate**2 / car.per_sprung_mass + car.roll_rate**2 / car.per_roll_inertia
    ride += (
        car.pitch_rate**2 / car.per_pitch_inertia + model.unsprung_mass[_AXLES] @ car.hop_rate**2
    )
    ride += model.spring[_AXLES] @ travels**2
    ride += model.anti_roll_rate @ (travels[::2] - travels[1::2]) ** 2
    ride += model.tire.vertical_stiffness * ((car.road_height - car.hop) ** 2).sum(axis=0)
    ride -= car.roll_toppling * car.roll**2 + car.pitch_toppling * car.pitch**2
    climbed = np.cumsum(np.sin(np.arctan(car.grade)) * np.diff(car.x, prepend=car.x[0]))
    bumps = (car.static_load[_AXLES] * car.road_height).sum(axis=0)
    return {
        "motion": 0.5 * motion,
        "wheel_spin": 0.5 * model.wheel_inertia[_AXLES] @ car.wheel_speed**2,
        "height": GRAVITY * climbed / car.per_mass + bumps,
        "suspension": 0.5 * ride,
    }


def _chassis_powers(car: Tile, model: Record) -> dict[str, np.ndarray]:
    wheels, spin, speed = range(len(WHEELS)), np.abs(car.wheel_speed), np.hypot(car.vx, car.vy)
    along, across = np.stack([patch_velocity(w, car, _ALL, model) for w in wheels], axis=1)
    travel_rates = np.array([travel_rate(w, car, _ALL, model) for w in wheels])
    squeeze_rates = np.gradient(car.road_height, TICK, axis=1) - car.hop_rate
    dampers = model.damper[_AXLES, None] * travel_rates**2
    return {
        "tire_slip": car.fx * (car.wheel_speed * model.tire.radius - along) - car.fy * across,
        "rolling": car.fz * model.rolling_lever * spin,
        "dampers": dampers + model.tire.vertical_damping * squeeze_rates**2,
        "drag": -drag(speed, speed, model.half_density_area) * speed,
        "brakes": car.pressure * car.brake_gain[_AXLES] * spin,
    }
