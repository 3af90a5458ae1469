"""Tests modeled on regulations and standards. They are simulated, and certify nothing."""

from collections.abc import Callable
from typing import Any

from vehgym.bench.regulations import fmvss126, iso3888, r13
from vehgym.bench.regulations.bed import TestBed
from vehgym.bench.regulations.verdict import Verdict
from vehgym.control.choose import Choice, ControllerLike, choose
from vehgym.params.files import unknown
from vehgym.tasks.options import Options, resolve

_OPTIONS = ("vehicle", "observation", "action", "history")
# Each test's task, and its procedure.
TESTS: dict[str, tuple[str, Callable[[TestBed], Verdict]]] = {
    "fmvss126": ("esp", fmvss126.run),
    "iso3888": ("esp", iso3888.run),
    "r13": ("abs", r13.run),
}


def run_test(name: str, controller: ControllerLike, seed: int = 0, **options: Any) -> Verdict:
    """`options` are `vehicle`, `observation`, `action` and `history`. `seed` is the sensors'."""
    if name not in TESTS:
        raise unknown("test", name, TESTS)
    for option in options.keys() - _OPTIONS:
        raise unknown("option of a test", option, _OPTIONS)
    resolved = resolve(TESTS[name][0], **options)
    return judge_choice(name, resolved, choose(resolved.task, controller), seed)


def judge_choice(name: str, options: Options, choice: Choice, seed: int = 0) -> Verdict:
    return TESTS[name][1](TestBed(name, options, choice, seed))
