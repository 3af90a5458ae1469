"""Vehicle parameters, in SI units."""

from typing import Self

from pydantic import model_validator

from vehgym.params.assets import quantity, read_asset
from vehgym.params.driveline import Driveline
from vehgym.params.files import Params, validate
from vehgym.params.sensors import Sensors
from vehgym.params.tire import Tire
from vehgym.physics.common import GRAVITY
from vehgym.storage import PathLike

MAX_VALVE_DELAY = 0.02  # s


class Body(Params):
    mass: float = quantity("kg", "sprung mass, with the driver", 100.0, 2e4)
    height: float = quantity("m", "height of the sprung center of mass", 0.1, 2.0)
    roll_inertia: float = quantity("kg·m²", "of the sprung mass", 10.0, 1e5)
    pitch_inertia: float = quantity("kg·m²", "of the sprung mass", 20.0, 5e5)
    yaw_inertia: float = quantity("kg·m²", "of the whole car", 20.0, 5e5)
    length: float = quantity("m", "overall", 1.0, 12.0)
    width: float = quantity("m", "overall", 0.8, 3.0)
    drag_area: float = quantity("m²", "drag coefficient times frontal area", 0.0, 10.0)
    payload: float = quantity("kg", "what a scenario's `load = 1` adds", 0.0, 2e4)
    payload_position: float = quantity("m", "of the payload, behind the center of mass", -3.0, 5.0)


class Axle(Params):
    distance: float = quantity("m", "from the sprung center of mass", 0.3, 5.0)
    track: float = quantity("m", "between the wheel centers", 0.7, 2.6)
    unsprung_mass: float = quantity("kg", "per wheel", 3.0, 800.0)
    wheel_inertia: float = quantity("kg·m²", "per wheel, about its axis", 0.05, 50.0)
    spring: float = quantity("N/m", "rate at the wheel", 2e3, 2e6)
    damper: float = quantity("N·s/m", "rate at the wheel", 100.0, 1e5)
    anti_roll: float = quantity("N·m/rad", "roll stiffness of the bar", 0.0, 2e6)
    roll_center: float = quantity("m", "height above the road", -0.2, 1.0)
    pitch_center: float = quantity("m", "height that sets anti-dive or anti-lift", -0.2, 1.0)
    cornering_share: float = quantity("", "share of the tire's cy left after compliance", 0.3, 1.5)
    brake_gain: float = quantity("N·m/Pa", "brake torque per wheel and pressure", 1e-6, 1e-2)


class Steering(Params):
    ratio: float = quantity("", "handwheel angle over road-wheel angle", 1.0, 40.0)
    max_angle: float = quantity("rad", "road-wheel angle at full lock", 0.1, 1.0)


class Brakes(Params):
    max_pressure: float = quantity("Pa", "master cylinder at full pedal", 1e6, 3e7)
    build_rate: float = quantity("Pa/s", "with the inlet valve open", 1e6, 1e9)
    dump_rate: float = quantity("Pa/s", "with the outlet valve open", 1e6, 1e9)
    pump_rate: float = quantity("Pa/s", "at which the pump builds beyond the pedal", 1e5, 1e9)
    delay: float = quantity("s", "from command to valve", 0.0, MAX_VALVE_DELAY)
    lag: float = quantity("s", "time constant from valve to caliper", 0.0, 0.2)


class Vehicle(Params):
    name: str
    body: Body
    front: Axle
    rear: Axle
    tire: Tire
    steering: Steering
    brakes: Brakes
    sensors: Sensors
    driveline: Driveline | None = None

    @property
    def mass(self) -> float:
        """The whole car without payload [kg]."""
        return self.body.mass + 2.0 * (self.front.unsprung_mass + self.rear.unsprung_mass)

    @property
    def nominal_mass(self) -> float:
        """What control units assume: the car with half its payload [kg]."""
        return self.mass + 0.5 * self.body.payload

    @property
    def wheelbase(self) -> float:
        return self.front.distance + self.rear.distance

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        body = self.body
        if not -self.front.distance < body.payload_position < self.rear.distance:
            raise ValueError("body.payload_position must lie between the axles")
        for name in ("roll_inertia", "pitch_inertia", "yaw_inertia"):
            gyration = (getattr(body, name) / body.mass) ** 0.5
            if not 0.1 * body.width < gyration < body.length:
                raise ValueError(
                    f"body.{name} does not fit body.mass, body.width and body.length:"
                    f" its radius of gyration would be {gyration:.2f} m"
                )
        if not 0.25 < self.mass * GRAVITY / 4.0 / self.tire.nominal_load < 2.0:
            raise ValueError(
                f"tire.nominal_load of {self.tire.nominal_load:.0f} N does not suit the"
                f" {self.mass * GRAVITY / 4.0:.0f} N that body.mass puts on a wheel"
            )
        self._check_upright()
        return self

    def _check_upright(self) -> None:
        toppling = (self.mass + self.body.payload) * GRAVITY * self.body.height
        roll = pitch = 0.0
        for name, axle in (("front", self.front), ("rear", self.rear)):
            for center in ("roll_center", "pitch_center"):
                if getattr(axle, center) >= self.body.height:
                    raise ValueError(f"{name}.{center} must lie below body.height")
            tire = self.tire.vertical_stiffness
            rolling = axle.spring + 2.0 * axle.anti_roll / axle.track**2
            roll += 0.5 * axle.track**2 / (1.0 / rolling + 1.0 / tire)
            pitch += 2.0 * axle.distance**2 / (1.0 / axle.spring + 1.0 / tire)
        if min(roll, pitch) < 2.0 * toppling:
            raise ValueError(
                "front.spring, rear.spring and the anti_roll bars are too soft to hold"
                " body.mass and body.payload upright at body.height"
            )


def load_vehicle(source: PathLike | Vehicle) -> Vehicle:
    """A shipped vehicle by name, or a TOML file."""
    if isinstance(source, Vehicle):
        return source
    data, path = read_asset("vehicle", source)
    return validate(Vehicle, {**data, "name": path.stem}, path)
