"""The part of a recording's meta that the viewer reads."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, ValidationError

from vehgym.sim.layout import TICK

Length = Annotated[float, Field(gt=0.0, le=30.0)]  # m; it sizes the surface that a car is drawn on


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Body(_Part):
    length: Length
    width: Length


class Axle(_Part):
    track: Length


class Tire(_Part):
    radius: Length


class Vehicle(_Part):
    name: str
    body: Body
    front: Axle
    rear: Axle
    tire: Tire


class Road(_Part):
    """A base surface with one rectangular patch of another."""

    surfaces: tuple[str, str]
    friction: tuple[NonNegativeFloat, NonNegativeFloat]
    patch_x: tuple[float, float]
    patch_y: tuple[float, float]
    curvature: float


class Meta(_Part):
    vehicle: Vehicle
    axle_x: tuple[float, float]
    road: Road
    period: PositiveFloat = TICK
    task: str | None = None
    scenario: str | None = None
    controller: str | None = None
    seed: int | None = None
    metrics: dict[str, float] = {}


def read_meta(meta: Mapping[str, Any]) -> Meta:
    try:
        return Meta.model_validate(meta)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        problem = "is missing" if fault["type"] == "missing" else f"is wrong: {fault['msg']}"
        raise ValueError(f"cannot draw this recording: {key} in its meta {problem}") from None
