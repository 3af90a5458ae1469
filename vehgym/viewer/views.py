"""What the picture holds for each kind of run."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vehgym.viewer import traces
from vehgym.viewer.instruments import Instrument
from vehgym.viewer.instruments.friction import draw_friction
from vehgym.viewer.instruments.fuel_map import draw_fuel_map
from vehgym.viewer.instruments.gearbox import draw_gearbox
from vehgym.viewer.instruments.phase_plane import draw_phase_plane
from vehgym.viewer.instruments.rewards import draw_rewards
from vehgym.viewer.instruments.tires import draw_tires
from vehgym.viewer.plots import Plot
from vehgym.viewer.run import Moment, Run
from vehgym.viewer.scene import Setting

OTHER_EPISODE = "another episode"  # so its figure is no rival's


@dataclass(frozen=True)
class Headline:
    """The one figure by which runs are compared."""

    metric: str
    title: str
    unit: str
    digits: int
    so_far: Callable[[Moment], float]  # stands in until the episode has its metrics
    factor: float = 1.0

    def final(self, run: Run) -> float | None:
        value = run.origin.metrics.get(self.metric)
        return None if value is None else value * self.factor


@dataclass(frozen=True)
class View:
    title: str
    plots: Callable[[Sequence[Run], int | None], list[Plot]]
    setting: Setting | None = None  # None has no scene
    scene_share: float = 0.0  # of the height
    instruments: Sequence[tuple[Instrument, float]] = ()  # each with its share of the height
    headline: Headline | None = None
    live_span: float = 5.0  # s on the time axis of a run that is still going


def _distance(moment: Moment) -> float:
    return float(moment["distance"])


def _peak_sideslip(moment: Moment) -> float:
    past = moment.run.recording["sideslip"][: (moment.run.rows.start or 0) + moment.index + 1]
    return float(np.abs(past.astype(float)).max())


def _consumption(moment: Moment) -> float:
    return 1e5 * float(moment["fuel"]) / _distance(moment) if _distance(moment) > 10.0 else math.nan


_DISTANCE = Headline("distance", "distance", "m", 1, _distance)
_VIEWS = {
    "abs": View(
        "ABS",
        traces.braking,
        Setting(stops=True),
        0.45,
        ((draw_tires, 0.38), (draw_friction, 0.31), (draw_rewards, 0.31)),
        Headline("stopping_distance", "stopping distance", "m", 1, _distance),
    ),
    "esp": View(
        "ESP",
        traces.stability,
        Setting(24.0, open_ground=True),
        0.47,
        ((draw_tires, 0.38), (draw_phase_plane, 0.31), (draw_rewards, 0.31)),
        Headline("peak_sideslip", "peak sideslip", "°", 1, _peak_sideslip, math.degrees(1.0)),
    ),
    "shift": View(
        "Shift",
        traces.shifting,
        Setting(traffic=True),
        0.3,
        ((draw_gearbox, 0.38), (draw_fuel_map, 0.37), (draw_rewards, 0.25)),
        Headline("fuel_l_per_100km", "L/100 km", "", 2, _consumption),
        live_span=30.0,
    ),
    "drive": View(
        "Drive",
        traces.free_driving,
        Setting(20.0, open_ground=True, chase=True),
        0.55,
        ((draw_tires, 0.38), (draw_friction, 0.31), (draw_phase_plane, 0.31)),
        _DISTANCE,
        live_span=10.0,
    ),
}
_OPEN_LOOP = replace(
    _VIEWS["drive"],
    title="Open loop",
    plots=traces.open_loop,
    setting=Setting(open_ground=True),
    scene_share=0.4,
)
_BARE = View("Recording", lambda runs, wheel: traces.channels(runs))


def choose_view(runs: Sequence[Run], channels: Sequence[str] = ()) -> View:
    """The first run's view. `channels` are plotted in place of its own traces."""
    lead, view = runs[0], _view_of(runs[0])
    for ghost in runs[1:]:
        if (ghost.origin.task, ghost.has_world) != (lead.origin.task, lead.has_world):
            raise ValueError(
                f"a ghost must be the same kind of run: {ghost.name} is of kind"
                f" {_view_of(ghost).title!r}, and {lead.name} of kind {view.title!r}"
            )
    if view is _OPEN_LOOP and all("gear" in run for run in runs):
        driven = ((draw_tires, 0.34), (draw_gearbox, 0.34), (draw_fuel_map, 0.32))
        view = replace(view, instruments=driven)
    names = [channels] if isinstance(channels, str) else list(channels)
    return replace(view, plots=lambda runs, wheel: traces.channels(runs, names)) if names else view


def _view_of(run: Run) -> View:
    task = run.origin.task
    if not run.has_world:
        return replace(_BARE, title="Rig") if run.origin.rig else _BARE
    if task is not None:  # a user's own task has the car's channels, and rewards
        own = ((draw_tires, 0.38), (draw_friction, 0.31), (draw_rewards, 0.31))
        return _VIEWS.get(task) or replace(_OPEN_LOOP, title=task, instruments=own)
    return _OPEN_LOOP


def describe(view: View, run: Run) -> tuple[str, str]:
    """A title, and the details under it."""
    origin = run.origin
    episode = origin.task not in (None, "drive")
    title = " · ".join(filter(None, (view.title, origin.scenario if episode else origin.rig)))
    vehicle = run.world.vehicle.name if run.has_world else None
    seed = f"seed {origin.seed}" if episode and origin.seed is not None else None
    return title, ", ".join(filter(None, (vehicle, seed)))
