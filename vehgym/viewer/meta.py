"""The part of a recording's meta that the viewer reads."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, ValidationError

from vehgym.sim.layout import TICK

Length = Annotated[float, Field(gt=0.0, le=30.0)]  # m; it sizes the surface that a car is drawn on
Point = tuple[float, float]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Body(_Part):
    length: Length
    width: Length
    mass: PositiveFloat


class Axle(_Part):
    track: Length


class Tire(_Part):
    radius: Length
    nominal_load: PositiveFloat
    cx: PositiveFloat
    cx_load_sensitivity: float
    grip_load_sensitivity: float
    speed_sensitivity: float
    model: str = "dugoff"


class Steering(_Part):
    ratio: PositiveFloat


class Brakes(_Part):
    max_pressure: PositiveFloat


class Engine(_Part):
    power: PositiveFloat
    rated_speed: PositiveFloat
    max_speed: PositiveFloat
    idle_speed: PositiveFloat
    drag: float
    drag_slope: float
    efficiency: PositiveFloat
    enrichment: float


class Clutch(_Part):
    joins: tuple[str, str]


class Planetary(_Part):
    sun: str
    ring: str
    carrier: str


class Mesh(_Part):
    driver: str
    driven: str


class Gearbox(_Part):
    members: dict[str, float]
    clutches: dict[str, Clutch]
    planetary: list[Planetary]
    mesh: list[Mesh]
    gears: dict[str, list[str]]


class Driveline(_Part):
    engine: Engine
    gearbox: Gearbox


class Vehicle(_Part):
    name: str
    body: Body
    front: Axle
    rear: Axle
    tire: Tire
    steering: Steering
    brakes: Brakes
    driveline: Driveline | None = None


class Road(_Part):
    """A base surface with one rectangular patch of another."""

    surfaces: tuple[str, str]
    friction: tuple[NonNegativeFloat, NonNegativeFloat]
    patch_x: tuple[float, float]
    patch_y: tuple[float, float]
    curvature: float


class Course(_Part):
    line: list[Point] = []
    cones: list[Point] = []


class Conditions(_Part):
    tire_stiffness: PositiveFloat = 1.0
    temperature: float = 25.0


class World(_Part):
    """The car and its road. A rig has neither."""

    vehicle: Vehicle
    axle_x: tuple[float, float]
    road: Road
    course: Course | None = None
    conditions: Conditions = Conditions()


class Origin(_Part):
    """How the run came about, and how it went."""

    period: PositiveFloat = TICK
    task: str | None = None
    rig: str | None = None
    scenario: str | None = None
    controller: str | None = None
    seed: int | None = None
    metrics: dict[str, float] = {}


Model = TypeVar("Model", bound=_Part)


def read_meta(model: type[Model], meta: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(meta)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        problem = "is missing" if fault["type"] == "missing" else f"is wrong: {fault['msg']}"
        raise ValueError(f"cannot draw this recording: {key} in its meta {problem}") from None
