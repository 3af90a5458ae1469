"""The ride rigs: `quarter-car`, `half-car` and `half-car-4dof`."""

from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from vehgym.lab.definition import Measure, Outcome, Rig
from vehgym.lab.ride_model import Corner, Ride, Wheel
from vehgym.lab.ride_roads import RoadParams
from vehgym.lab.schedule import Schedule, steps, within
from vehgym.params.assets import quantity
from vehgym.params.files import Params
from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import GRAVITY
from vehgym.sim.layout import AXLES, TICK

_MOST_STEPS = 1_000_000
_STEPS_PER_WAVE = 4
_SETTLING = 2.0  # s after the last wheel meets a step, up to which the figures count


class _Pass(NamedTuple):
    """One run over the road."""

    speed: float
    figures: dict[str, Measure]
    complete: bool  # whether it lasted long enough for its figures
    lifts_off: bool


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

    @staticmethod
    def values_of(car: Vehicle) -> dict[str, Any]:
        """The parameters that a vehicle sets, without its payload."""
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

    @staticmethod
    def values_of(car: Vehicle) -> dict[str, Any]:
        """A front corner."""
        mass = 0.5 * car.body.mass * car.rear.distance / car.wheelbase
        return {"mass": mass, **_axle_values(car, "front", SpringsOnWheel)}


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

    @staticmethod
    def values_of(car: Vehicle) -> dict[str, Any]:
        return _pitching_values(car, 1.0, Axle)


class HalfCar4Params(PitchingParams):
    front: AxleOnWheel
    rear: AxleOnWheel

    @property
    def model(self) -> Ride:
        corners = self.front.corner(self.front.distance), self.rear.corner(-self.rear.distance)
        return Ride(self.mass, self.pitch_inertia, corners)

    @staticmethod
    def values_of(car: Vehicle) -> dict[str, Any]:
        return _pitching_values(car, 0.5, AxleOnWheel)


def _pitching_values(car: Vehicle, share: float, form: type[Springs]) -> dict[str, Any]:
    body = {"mass": share * car.body.mass, "pitch_inertia": share * car.body.pitch_inertia}
    return body | {name: _axle_values(car, name, form) for name in ("front", "rear")}


def _axle_values(car: Vehicle, name: str, form: type[Springs]) -> dict[str, float]:
    values = getattr(car, name).model_dump()
    values["wheel_mass"] = values["unsprung_mass"]
    values["tire_stiffness"] = car.tire.vertical_stiffness
    values["tire_damping"] = car.tire.vertical_damping
    return {field: values[field] for field in form.model_fields}


def run_ride(given: RideParams) -> Outcome:
    model = given.model
    fine = _drive(given, model, given.speed)
    channels = {
        name: Measure(values[..., :: given.substeps].T, unit)
        for name, (values, unit) in fine.items()
    }
    modes = {f"mode_{count}": Measure(mode, "Hz") for count, mode in enumerate(model.modes, 1)}
    columns = {name: list(AXLES) for name, (values, _) in channels.items() if values.ndim == 2}
    own = _assess(given, model, given.speed, fine)
    swept = [_assess(given, model, at, _drive(given, model, at)) for at in sorted(given.sweep)]
    return Outcome(channels, modes | own.figures, columns, _sweep(swept), _notes([own, *swept]))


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


def _assess(given: RideParams, model: Ride, speed: float, channels: dict[str, Measure]) -> _Pass:
    window = _window(given, model, speed)

    def of(name: str, statistic: Any) -> Measure:
        values, unit = channels[name]
        if window is None:
            return Measure(None, unit)
        return Measure(float(np.max(statistic(values[..., window], axis=-1))), unit)

    def amplitude(values: np.ndarray, axis: int) -> np.ndarray:
        return 0.5 * np.ptp(values, axis)

    moving = [name for name in ("heave", "pitch", "travel") if name in channels]
    figures = {
        **{f"{name}_amplitude": of(name, amplitude) for name in moving},
        "rms_acceleration": of("heave_acceleration", np.std),
        "rms_dynamic_load": of("fz", np.std),
    }
    least = channels["fz"].value.min(axis=-1) + (0.0 if given.gravity else _static_loads(model))
    return _Pass(speed, figures, window is not None, bool(np.any(least < 0.0)))


def _window(given: RideParams, model: Ride, speed: float) -> slice | None:
    """The samples that the figures cover. None if the run ends too soon after a step."""
    count, dt = given.ticks * given.substeps, TICK / given.substeps
    if given.road != "step":  # on waves, the start must have died away
        return slice(0 if given.road == "flat" else count // 2, None)
    last = given.step_at + model.corners[0].x - model.corners[-1].x
    if speed * (count * dt - _SETTLING) < last:
        return None
    return slice(max(int(given.step_at / speed / dt) - 1, 0), int((last / speed + _SETTLING) / dt))


def _static_loads(model: Ride) -> np.ndarray:
    """What each corner puts on the road at rest [N]."""
    levers = np.abs([corner.x for corner in reversed(model.corners)])
    shares = levers / levers.sum() if len(levers) > 1 else 1.0
    wheels = np.array([corner.wheel.mass if corner.wheel else 0.0 for corner in model.corners])
    return GRAVITY * (model.mass * shares + wheels)


def _sweep(passes: list[_Pass]) -> dict[str, Measure]:
    if not (passes := [each for each in passes if each.complete]):
        return {}
    return {
        "speed": Measure(np.array([each.speed for each in passes]), "km/h"),
        **{
            name: Measure(np.array([each.figures[name].value for each in passes]), unit)
            for name, (_, unit) in passes[0].figures.items()
        },
    }


def _notes(passes: list[_Pass]) -> tuple[str, ...]:
    short = (
        f"there are no figures: the run must last until {_SETTLING:g} s after the last wheel meets"
        " the step. Raise duration, or lower step_at."
    )
    airborne = (
        "a real tire would leave the road. This linear one holds on, so trust no figure there."
    )
    speeds = {
        short: {each.speed for each in passes if not each.complete},
        airborne: {each.speed for each in passes if each.lifts_off},
    }
    return tuple(
        f"At {', '.join(f'{speed:.3g}' for speed in sorted(found))} m/s, {words}"
        for words, found in speeds.items()
        if found
    )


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
