"""The ride rigs: `quarter-car`, `half-car` and `half-car-4dof`."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from vehgym.lab.definition import Measure, Outcome, Rig
from vehgym.lab.ride_model import Corner, Ride, Wheel
from vehgym.lab.ride_roads import RoadParams
from vehgym.lab.schedule import Schedule, steps, within
from vehgym.params.assets import quantity
from vehgym.params.files import Params
from vehgym.sim.layout import AXLES, TICK

_MOST_STEPS = 1_000_000
_STEPS_PER_WAVE = 4


class RideParams(RoadParams):
    speed: float = quantity("m/s", "along the road", 0.0, 100.0)
    sweep: list[Annotated[float, Field(gt=0.0, le=100.0)]] = Field(
        max_length=200, description="speeds [m/s] at which the run is repeated for its figures"
    )
    mass: float = quantity("kg", "of the body", 1.0, 1e5)
    gravity: float = quantity("m/s²", "at zero, heights and forces count from rest", 0.0, 100.0)

    @property
    def model(self) -> Ride:
        raise NotImplementedError

    def moment(self, times: np.ndarray) -> np.ndarray:
        return np.zeros_like(times)

    @model_validator(mode="after")
    def _has_a_fitting_step(self) -> Self:
        if self.ticks * self.substeps > _MOST_STEPS:
            raise ValueError(f"duration over dt may be at most {_MOST_STEPS} steps")
        fastest = max([self.speed, *self.sweep])
        if _STEPS_PER_WAVE * fastest * TICK / self.substeps > self.shortest_wave:
            raise ValueError(f"dt is too long for the road's shortest wave at {fastest:g} m/s")
        return self


class Springs(Params):
    spring: float = quantity("N/m", "rate at the wheel", 100.0, 1e7)
    damper: float = quantity("N·s/m", "rate at the wheel", 0.0, 1e6)


class SpringsOnWheel(Springs):
    wheel_mass: float = quantity("kg", "unsprung", 0.1, 1e4)
    tire_stiffness: float = quantity("N/m", "radial", 1e3, 1e8)
    tire_damping: float = quantity("N·s/m", "radial", 0.0, 1e6)

    def corner(self, x: float) -> Corner:
        wheel = Wheel(self.wheel_mass, self.tire_stiffness, self.tire_damping)
        return Corner(x, self.spring, self.damper, wheel)


class QuarterCarParams(SpringsOnWheel, RideParams):
    @property
    def model(self) -> Ride:
        return Ride(self.mass, None, (self.corner(0.0),))


class Axle(Springs):
    distance: float = quantity("m", "from the center of mass", 0.1, 10.0)


class AxleOnWheel(SpringsOnWheel, Axle):
    pass


class PitchingParams(RideParams):
    pitch_inertia: float = quantity("kg·m²", "of the body", 1.0, 1e7)
    pitch_moment: Annotated[Schedule, within(-1e6, 1e6)]

    def moment(self, times: np.ndarray) -> np.ndarray:
        return steps(self.pitch_moment, times)


class HalfCarParams(PitchingParams):
    front: Axle
    rear: Axle

    @property
    def model(self) -> Ride:
        """The body is the whole car's, so each axle has two wheels' springs."""
        corners = tuple(
            Corner(ahead * axle.distance, 2.0 * axle.spring, 2.0 * axle.damper)
            for ahead, axle in ((1.0, self.front), (-1.0, self.rear))
        )
        return Ride(self.mass, self.pitch_inertia, corners)


class HalfCar4Params(PitchingParams):
    front: AxleOnWheel
    rear: AxleOnWheel

    @property
    def model(self) -> Ride:
        corners = self.front.corner(self.front.distance), self.rear.corner(-self.rear.distance)
        return Ride(self.mass, self.pitch_inertia, corners)


def run_ride(given: RideParams) -> Outcome:
    model = given.model
    fine = _drive(given, model, given.speed)
    channels = {
        name: Measure(values[..., :: given.substeps].T, unit)
        for name, (values, unit) in fine.items()
    }
    modes = {f"mode_{count}": Measure(mode, "Hz") for count, mode in enumerate(model.modes, 1)}
    columns = {name: list(AXLES) for name, (values, _) in channels.items() if values.ndim == 2}
    return Outcome(channels, modes | _figures(given, fine), columns, _sweep(given, model))


def _drive(given: RideParams, model: Ride, speed: float) -> dict[str, Measure]:
    """Every channel at every step, with time as the last axis."""
    dt = TICK / given.substeps
    times = np.arange(2 * given.ticks * given.substeps + 1) * (0.5 * dt)
    behind = np.array([[model.corners[0].x - corner.x] for corner in model.corners])
    heights, slopes = given.profile(speed * times - behind)
    inputs = np.vstack([heights, given.moment(times), np.full_like(times, given.gravity)])
    state = model.integrate(inputs, dt)
    response = model.respond(state, inputs[:, ::2], speed * slopes[:, ::2])
    place, rate = np.split(state, 2)

    def per_corner(values: np.ndarray, unit: str) -> Measure:
        return Measure(values if len(values) > 1 else values[0], unit)

    channels = {
        "vx": Measure(np.full(state.shape[1], speed), "km/h"),
        "road_height": per_corner(heights[:, ::2], "m"),
        "heave": Measure(place[0], "m"),
        "heave_rate": Measure(rate[0], "m/s"),
        "heave_acceleration": Measure(response.accelerations[0], "m/s²"),
        "travel": per_corner(response.travel, "m"),
        "spring_force": per_corner(response.spring_forces, "N"),
        "fz": per_corner(response.road_forces, "N"),
    }
    if model.pitch_inertia:
        channels |= {"pitch": Measure(place[1], "rad"), "pitch_rate": Measure(rate[1], "rad/s")}
    if model.corners[0].wheel:
        channels["hop"] = per_corner(place[-len(model.corners) :], "m")
    return channels


def _figures(given: RideParams, channels: dict[str, Measure]) -> dict[str, Measure]:
    """On waves, of the run's second half, when the start has died away."""
    start = given.ticks * given.substeps // 2 if given.road in ("sine", "rough") else 0

    def of(name: str, statistic: Any) -> Measure:
        values, unit = channels[name]
        return Measure(float(np.max(statistic(values[..., start:], axis=-1))), unit)

    def amplitude(values: np.ndarray, axis: int) -> np.ndarray:
        return 0.5 * np.ptp(values, axis)

    moving = [name for name in ("heave", "pitch", "travel") if name in channels]
    return {
        **{f"{name}_amplitude": of(name, amplitude) for name in moving},
        "rms_acceleration": of("heave_acceleration", np.std),
        "rms_dynamic_load": of("fz", np.std),
    }


def _sweep(given: RideParams, model: Ride) -> dict[str, Measure]:
    speeds = sorted(given.sweep)
    runs = [_figures(given, _drive(given, model, speed)) for speed in speeds]
    if not runs:
        return {}
    return {
        "speed": Measure(np.array(speeds), "km/h"),
        **{n: Measure(np.array([run[n].value for run in runs]), runs[0][n].unit) for n in runs[0]},
    }


QUARTER_CAR = Rig(
    "quarter-car",
    "One wheel under a quarter of the body",
    QuarterCarParams,
    run_ride,
    {
        "height": ("road_height", "hop", "heave"),
        "travel": ("travel",),
        "acceleration": ("heave_acceleration",),
        "force": ("fz", "spring_force"),
    },
)
HALF_CAR = Rig(
    "half-car",
    "Heave and pitch of a body on two axles' springs",
    HalfCarParams,
    run_ride,
    {
        "road height": ("road_height",),
        "heave": ("heave",),
        "pitch": ("pitch",),
        "axle force": ("spring_force",),
    },
)
HALF_CAR_4DOF = Rig(
    "half-car-4dof",
    "Heave and pitch of half a body, with two wheels",
    HalfCar4Params,
    run_ride,
    {"wheel hop": ("hop",), "heave": ("heave",), "pitch": ("pitch",), "tire load": ("fz",)},
)
