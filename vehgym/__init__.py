"""Fast Gymnasium environments for chassis and powertrain control.

Importing the package registers the environments. All else loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from vehgym import tire
    from vehgym.adapters.sb3 import make_sb3
    from vehgym.bench.compare import compare
    from vehgym.bench.episodes import evaluate, record
    from vehgym.bench.regulations import run_test
    from vehgym.bench.rerun import rerun
    from vehgym.bench.stress import stress
    from vehgym.control.convert import convert
    from vehgym.control.interface import Context, Controller
    from vehgym.control.policy import load_policy
    from vehgym.ecu.log import estimate
    from vehgym.lab.rigs import rig
    from vehgym.learn.sweep import sweep
    from vehgym.learn.training import train
    from vehgym.params.cycle import load_cycle
    from vehgym.params.vehicle import load_vehicle
    from vehgym.sim.recording import Recording, load_recording
    from vehgym.sim.simulate import simulate

__version__ = "0.1.0"
__all__ = [
    "Context",
    "Controller",
    "Recording",
    "compare",
    "convert",
    "estimate",
    "evaluate",
    "load_cycle",
    "load_policy",
    "load_recording",
    "load_vehicle",
    "make_sb3",
    "record",
    "register",
    "rerun",
    "rig",
    "run_test",
    "simulate",
    "stress",
    "sweep",
    "tire",
    "train",
]

_HOMES = {
    "Context": "control.interface",
    "Controller": "control.interface",
    "Recording": "sim.recording",
    "compare": "bench.compare",
    "convert": "control.convert",
    "estimate": "ecu.log",
    "evaluate": "bench.episodes",
    "load_cycle": "params.cycle",
    "load_policy": "control.policy",
    "load_recording": "sim.recording",
    "load_vehicle": "params.vehicle",
    "make_sb3": "adapters.sb3",
    "record": "bench.episodes",
    "rig": "lab.rigs",
    "rerun": "bench.rerun",
    "run_test": "bench.regulations",
    "simulate": "sim.simulate",
    "stress": "bench.stress",
    "sweep": "learn.sweep",
    "train": "learn.training",
}


def register(env_id: str, task: Any) -> None:
    """Offer a task, or a shipped one's name, through `gym.make` and `gym.make_vec`."""
    gymnasium.register(
        env_id,
        entry_point="vehgym.adapters.env:VehicleEnv",
        vector_entry_point="vehgym.adapters.vector:VehicleVectorEnv",
        kwargs={"task": task},
    )


register("vehgym/ABS-v0", "abs")
register("vehgym/ESP-v0", "esp")
register("vehgym/Shift-v0", "shift")


def __getattr__(name: str) -> Any:
    if name == "tire":
        return import_module("vehgym.tire")
    if name not in _HOMES:
        raise AttributeError(f"module 'vehgym' has no attribute {name!r}")
    return getattr(import_module(f"vehgym.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
