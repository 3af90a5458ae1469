"""One car under a person's hands: the stability task, with its inputs taken tick by tick."""

from collections import deque
from dataclasses import replace

import numpy as np

from vehgym.control.esp.rule import RuleEsp
from vehgym.control.interface import Context
from vehgym.params.surface import load_surface
from vehgym.params.vehicle import Vehicle
from vehgym.sim.conditions import condition
from vehgym.sim.driveline_model import require_driveline
from vehgym.sim.layout import TICK
from vehgym.sim.recording import Recording
from vehgym.storage import PathLike
from vehgym.tasks.batch import Batch
from vehgym.tasks.options import resolve
from vehgym.tasks.scenario import nominal_scenario, pin

_STEER = condition("steer", "", "share of full lock, positive to the left", 0.0, -1.0, 1.0)
_THROTTLE, _BRAKE = (condition(name, "", "pedal", 0.0, 0.0, 1.0) for name in ("throttle", "brake"))
_INSTANT = {"robot": 1, "steer_start": 0, "steer_time": TICK, "pedal_time": TICK}
# Input speeds at which it shifts, over the rated speed: with no throttle, and added at full.
_UP, _DOWN = (0.42, 0.7), (0.2, 0.35)
_SETTLING = round(1.0 / TICK)


class Drive:
    """`abs_on`, `esp_on` and `surface` may be changed between steps. The gearbox shifts itself."""

    def __init__(
        self, vehicle: PathLike | Vehicle = "sedan", surface: PathLike = "dry", speed: float = 0.0
    ) -> None:
        options = resolve("esp", vehicle=vehicle)
        pins = {**_INSTANT, "speed": speed, "surface": surface, "time_limit": 600.0}
        scenario = replace(pin(options.task, nominal_scenario(options.task), pins), name="drive")
        self._options = replace(options, scenario=scenario)
        self._batch = Batch(self._options, 1, taped=True)
        self._tile = self._batch.tiles.view(np.recarray)[0]
        self._esp = RuleEsp(Context.of(self._options, 1))
        self._surface = load_surface(surface)
        self.vehicle = options.vehicle
        self.abs_on = self.esp_on = True
        self.reset()

    def reset(self) -> None:
        self._batch.seed(0)
        self._observation = self._batch.reset()
        self._esp.forget(np.zeros(1, int))
        self._gears = deque([0.0], _SETTLING)
        self._lay_surface()

    @property
    def surface(self) -> str:
        return self._surface.name

    @surface.setter
    def surface(self, name: PathLike) -> None:
        self._surface = load_surface(name)
        self._lay_surface()

    @property
    def rolled(self) -> bool:
        """A car on its side stays there until `reset`."""
        return bool(self._tile.metrics.rolled[0])

    def step(self, steer: float, throttle: float, brake: float) -> None:
        """Advance by 10 ms. `steer` is the share of full lock, from −1 to 1."""
        angle = _STEER.check(steer) * self.vehicle.steering.max_angle * self.vehicle.steering.ratio
        plan = self._tile.conditions
        plan.throttle[0], plan.brake[0] = _THROTTLE.check(throttle), _BRAKE.check(brake)
        plan.amplitude[0], plan.side[0] = abs(angle), angle
        if self.rolled:
            return
        self._tile.modulator.limits_slip[0] = self.abs_on
        self._choose_gear(throttle)
        self._observation, _ = self._batch.step(self._esp(self._observation) * self.esp_on)

    def recording(self) -> Recording:
        """The run so far."""
        aids = [name for name, on in (("ABS", self.abs_on), ("ESP", self.esp_on)) if on]
        run = self._batch.tapes[0].recording(task="drive", controller=" + ".join(aids) or "no aids")
        road, surface = self._tile.road, self._surface
        run.meta["surfaces"] = [surface.model_dump()] * 2
        run.meta["road"] = run.meta["road"] | {
            "surfaces": [surface.name] * 2,
            "friction": road.friction[:, 0].tolist(),
            "falloff": road.falloff[:, 0].tolist(),
        }
        return run

    def _lay_surface(self) -> None:
        self._tile.road.friction[:, 0] = self._surface.friction * self.vehicle.tire.grip
        self._tile.road.falloff[:, 0] = self._surface.falloff

    def _choose_gear(self, throttle: float) -> None:
        logic, line = self._tile.shifting, require_driveline(self.vehicle)
        gear = logic.gear[0]
        self._gears.append(gear)
        if gear != logic.gear_request[0] or self._gears[0] != gear:
            return
        wheels = max(self._tile.car.vx[0], 0.0) / self.vehicle.tire.radius
        share = wheels * line.final_drive * logic.ratio[0] / line.engine.rated_speed
        step = int(share > _UP[0] + _UP[1] * throttle) - int(share < _DOWN[0] + _DOWN[1] * throttle)
        logic.gear_request[0] = np.clip(gear + step, 1, line.gearbox.top_gear)
