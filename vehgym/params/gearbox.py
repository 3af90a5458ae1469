"""A gearbox as data: members, meshes, planetary sets, clutches and a gear table."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from vehgym.params.assets import quantity
from vehgym.params.files import Params, unknown
from vehgym.params.gear_train import HOUSING, GearTrain
from vehgym.physics.clutch import FRICTION_POINTS, effective_radius

MAX_ELEMENTS = 6
MAX_FORWARD_GEARS = 10
REVERSE, NEUTRAL = -1, 0
INPUT, OUTPUT = {"input": 1.0}, {"output": 1.0}  # ports of the two members that every box has
Inertia = Annotated[float, Field(ge=1e-5, le=1e3)]  # kg·m²


class Mesh(Params):
    """Two wheels on fixed axes."""

    driver: str
    driven: str
    ratio: float = quantity("", "driver speed over driven speed; negative if opposed", -20.0, 20.0)

    @property
    def constraint(self) -> dict[str, float]:
        return _weigh((self.driver, 1.0), (self.driven, -self.ratio))


class Planetary(Params):
    sun: str
    ring: str
    carrier: str
    ratio: float = quantity("", "ring teeth over sun teeth; negative with double planets", -20, 20)

    @property
    def constraint(self) -> dict[str, float]:
        return _weigh((self.sun, 1.0), (self.ring, self.ratio), (self.carrier, -1.0 - self.ratio))


class Plates(Params):
    inner_radius: float = quantity("m", "of the lining", 0.0, 0.5)
    outer_radius: float = quantity("m", "of the lining", 0.01, 0.5)
    surfaces: int = quantity("", "friction surfaces", 1, 40)
    force: float = quantity("N", "of the piston at line pressure", 100.0, 1e6)
    heat_capacity: float = quantity("J/K", "of the plates", 10.0, 1e5)

    @property
    def size(self) -> float:
        """Torque per friction coefficient and pressure [N·m]."""
        return self.force * self.surfaces * effective_radius(self.inner_radius, self.outer_radius)

    @model_validator(mode="after")
    def _is_a_ring(self) -> Self:
        if self.inner_radius >= self.outer_radius:
            raise ValueError("inner_radius must be less than outer_radius")
        return self


class Clutch(Plates):
    joins: list[str] = Field(min_length=2, max_length=2, description="a brake joins `housing`")

    @property
    def slip(self) -> dict[str, float]:
        return _weigh((self.joins[0], 1.0), (self.joins[1], -1.0))


class Lining(Params):
    """What all friction elements share, the converter's lock-up clutch included."""

    slip: list[float] = Field(min_length=1, max_length=FRICTION_POINTS, description="rad/s")
    friction: list[Annotated[float, Field(ge=0.01, le=3.0)]] = Field(description="at each slip")
    static_factor: float = quantity("", "static over kinetic friction", 1.0, 2.0)
    preload: float = quantity("", "share of line pressure that the return spring takes", 0.0, 0.5)
    lag: float = quantity("s", "time constant of the pressure", 0.0, 0.1)
    cooling_time: float = quantity("s", "time constant of the plates' temperature", 0.1, 1e4)

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if len(self.slip) != len(self.friction):
            raise ValueError("slip and friction must be equally long")
        if self.slip[0] != 0.0 or any(a >= b for a, b in pairwise(self.slip)):
            raise ValueError("slip must start at 0 and rise")
        return self


class Gearbox(Params):
    members: dict[str, Inertia] = Field(max_length=40, description="with `input` and `output`")
    mesh: list[Mesh] = Field([], max_length=40)
    planetary: list[Planetary] = Field([], max_length=40)
    clutches: dict[str, Clutch] = Field(min_length=1, max_length=MAX_ELEMENTS)
    gears: dict[str, list[str]] = Field(description="the closed clutches of R, 1, 2 and so on")
    lining: Lining

    @property
    def top_gear(self) -> int:
        return len(self.gears.keys() - {"R"})

    @property
    def closed(self) -> dict[int, list[str]]:
        """The closed clutches by gear number, without neutral."""
        return {REVERSE if g == "R" else int(g): names for g, names in self.gears.items()}

    @property
    def ratios(self) -> dict[int, float]:
        """Input speed over output speed in each gear, as the constraints give it."""
        return {gear: self._ratio(gear) for gear in sorted(self.closed)}

    @property
    def slips(self) -> list[dict[str, float]]:
        return [clutch.slip for clutch in self.clutches.values()]

    def train(self, added: Mapping[str, float] | None = None) -> GearTrain:
        """`added` inertias go onto members of that name, or make new, free ones."""
        inertias = _weigh(*self.members.items(), *(added or {}).items())
        parts: list[Mesh | Planetary] = [*self.mesh, *self.planetary]
        return GearTrain(inertias, (part.constraint for part in parts))

    def stuck(self, gear: int) -> list[dict[str, float]]:
        return [self.clutches[name].slip for name in self.closed.get(gear, ())]

    def _ratio(self, gear: int) -> float:
        train, name = self.train(), f"gears.{'R' if gear == REVERSE else gear}"
        ends = train.rows([INPUT, OUTPUT]) @ train.motions(self.stuck(gear))
        if not ends.size or np.abs(ends).max(axis=1).min() < 1e-9:
            raise ValueError(f"{name} locks the input or the output to the housing")
        if np.linalg.matrix_rank(ends, 1e-9) > 1:
            raise ValueError(f"{name} leaves the output free of the input")
        return float(ends[0] @ ends[1] / (ends[1] @ ends[1]))

    @model_validator(mode="after")
    def _is_a_gearbox(self) -> Self:
        self._check_names()
        train, ratios = self.train(), self.ratios
        if np.linalg.matrix_rank(train.rows([INPUT, OUTPUT]) @ train.motions(), 1e-9) < 2:
            raise ValueError("with all clutches open, the output must be free of the input")
        for name, clutch in self.clutches.items():
            if train.mobility([clutch.slip]).item() < 1e-9:
                raise ValueError(f"clutches.{name} joins members that always turn together")
        for gear, names in self.closed.items():
            if train.motions().shape[1] - train.motions(self.stuck(gear)).shape[1] < len(names):
                raise ValueError(f"gears: one of {', '.join(names)} adds nothing to the others")
        forward = [ratio for gear, ratio in ratios.items() if gear > 0]
        if ratios.get(REVERSE, -1.0) > 0.0 or any(a <= b for a, b in pairwise([*forward, 0.0])):
            found = ", ".join(f"{ratio:.4g}" for ratio in ratios.values())
            raise ValueError(
                f"gears: forward ratios must be positive and fall, and R negative; they are {found}"
            )
        return self

    def _check_names(self) -> None:
        if HOUSING in self.members or not self.members.keys() >= {"input", "output"}:
            raise ValueError(f"members must include input and output, and not {HOUSING}")
        parts: list[Mesh | Planetary] = [*self.mesh, *self.planetary]
        for port in (*(p.constraint for p in parts), *self.slips):
            _check_known("member", port, [*self.members, HOUSING])
        numbers = {str(gear + 1) for gear in range(self.top_gear)}
        if not 0 < self.top_gear <= MAX_FORWARD_GEARS or self.gears.keys() - {"R"} != numbers:
            raise ValueError(
                f"gears must be 1, 2 and so on up to at most {MAX_FORWARD_GEARS}, and maybe R"
            )
        for names in self.gears.values():
            _check_known("clutch", names, list(self.clutches))


def _check_known(what: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown(what, name, known)


def _weigh(*terms: tuple[str, float]) -> dict[str, float]:
    return {name: sum(w for other, w in terms if other == name) for name, _ in terms}
