"""`vehgym replay`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from vehgym.cli import arguments as arg
from vehgym.cli import output

if TYPE_CHECKING:
    from vehgym.sim.recording import Recording


@arg.takes_env_options
def replay(
    options: dict[str, Any],
    source: Annotated[str, Argument(metavar="RUN.npz|TASK", help="A recording, or a task to run.")],
    ghosts: Annotated[
        list[str] | None,
        Option("--ghost", help="Overlay a recording; with a task, another controller."),
    ] = None,
    out: Annotated[Path | None, Option(help="Write a .gif or .png; no display needed.")] = None,
    speed: Annotated[float, Option(help="Playback speed.")] = 1.0,
    controller: arg.ControllerName = "agent",
    seed: arg.Seed = 0,
) -> None:
    """Watch a recording, or run an episode and watch it."""
    from vehgym.bench.episodes import record
    from vehgym.sim.recording import load_recording
    from vehgym.tasks import TASK_NAMES
    from vehgym.viewer import play

    if source in TASK_NAMES:
        runs = [record(source, name, seed, **options) for name in [controller, *(ghosts or ())]]
    elif (controller, seed, options) != ("agent", 0, {}):
        raise ValueError(f"{source} is already recorded; only --ghost, --out and --speed apply")
    else:
        runs = [load_recording(path) for path in [source, *(ghosts or ())]]
    if out is None:
        play(runs[0], runs[1:], speed)
    else:
        write_with_progress(runs, out, speed)


def write_with_progress(runs: Sequence["Recording"], out: Path, speed: float = 1.0) -> None:
    from vehgym.viewer import write_clip

    with output.progress_bars() as bars:
        bar = bars.add_task("drawing", total=None)
        write_clip(
            runs[0], out, runs[1:], speed, lambda done, n: bars.update(bar, completed=done, total=n)
        )
    output.note(f"Saved {out}")
