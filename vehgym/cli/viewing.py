"""`vehgym replay` and `vehgym plot`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from vehgym.cli import arguments as arg
from vehgym.cli import output

if TYPE_CHECKING:
    from vehgym.sim.recording import Recording

Source = Annotated[str, Argument(metavar="RUN.npz|TASK", help="A recording, or a task to run.")]
Ghosts = Annotated[
    list[str] | None,
    Option("--ghost", help="Overlay a recording, or a controller on the same episode. Repeat it."),
]
Channels = Annotated[
    list[str] | None, Option("--channel", help="Plot this channel, not the usual. Repeat it.")
]
Start = Annotated[float, Option(help="Seconds into the run at which to begin.")]
End = Annotated[float | None, Option(help="Seconds into the run at which to stop.")]
Size = Annotated[str, Option(metavar="WIDTHxHEIGHT", help="Of the picture, in pixels.")]


@arg.takes_env_options
def replay(
    options: dict[str, Any],
    source: Source,
    ghosts: Ghosts = None,
    out: Annotated[Path | None, Option(help="A .gif, .mp4 or .png; no display needed.")] = None,
    speed: Annotated[float, Option(help="Playback speed.")] = 1.0,
    start: Start = 0.0,
    end: End = None,
    size: Size = "1280x720",
    channels: Channels = None,
    controller: arg.ControllerName = "agent",
    seed: arg.Seed = 0,
) -> None:
    """Watch a recording, or run an episode and watch it. H shows the keys."""
    from vehgym.viewer import play
    from vehgym.viewer.clip import check_clip_name

    shown: dict[str, Any] = {"start": start, "end": end, "channels": channels or ()}
    shown["size"] = parse_size(size)
    if out is not None:
        check_clip_name(out)
    runs = _gather(source, ghosts or (), controller, seed, options)
    if out is None:
        play(runs[0], runs[1:], speed, **shown)
    else:
        write_with_progress(runs, out, speed, **shown)


@arg.takes_env_options
def plot(
    options: dict[str, Any],
    source: Source,
    out: Annotated[Path, Option(help="A .png, .svg or .pdf.")],
    ghosts: Ghosts = None,
    start: Start = 0.0,
    end: End = None,
    channels: Channels = None,
    controller: arg.ControllerName = "agent",
    seed: arg.Seed = 0,
) -> None:
    """Draw a recording's traces with Matplotlib."""
    from vehgym.figures import check_picture
    from vehgym.viewer import figure

    check_picture(out)
    runs = _gather(source, ghosts or (), controller, seed, options)
    figure.plot(runs[0], out, runs[1:], start=start, end=end, channels=channels or ())
    output.note(f"Saved {out}")


def parse_size(size: str) -> tuple[int, int]:
    from vehgym.viewer.picture import check_size

    if not (sides := re.fullmatch(r"([0-9]{1,6})[xX×]([0-9]{1,6})", size)):
        raise ValueError(f"--size takes WIDTHxHEIGHT, as in 1280x720, not {size!r}")
    return check_size((int(sides[1]), int(sides[2])))


def write_with_progress(
    runs: Sequence["Recording"], out: Path, speed: float = 1.0, **shown: Any
) -> None:
    from vehgym.viewer import write_clip

    with output.progress_bars() as bars:
        bar = bars.add_task("drawing", total=None)

        def report(done: int, total: int) -> None:
            bars.update(bar, completed=done, total=total)

        write_clip(runs[0], out, runs[1:], speed, report, **shown)
    output.note(f"Saved {out}")


def _gather(
    source: str, ghosts: Sequence[str], controller: str, seed: int, options: dict[str, Any]
) -> list["Recording"]:
    """The run, then its ghosts. Files alone load no task and no controller."""
    import vehgym
    from vehgym.params.files import unknown
    from vehgym.sim.interchange import EXPORTS
    from vehgym.storage import kind_of
    from vehgym.tasks import TASK_NAMES

    for name in (source, *ghosts):
        if Path(name).suffix.lower() in EXPORTS:
            raise ValueError(f"cannot read {name}: it is an export; give the run's .npz recording")
    if source in TASK_NAMES:
        lead = vehgym.record(source, controller, seed, **options)
    elif source.isalpha() and not Path(source).exists():
        raise unknown("task or file", source, TASK_NAMES)
    elif (controller, seed, options) != ("agent", 0, {}):
        raise ValueError(f"{source} is already recorded, so options of the episode do not apply")
    else:
        lead = vehgym.load_recording(source)

    def read(ghost: str) -> "Recording":
        kind = kind_of(ghost)  # a policy is an .npz file too
        unreadable = kind is None and Path(ghost).suffix.lower() == ".npz"
        if kind == "recording" or unreadable:
            return vehgym.load_recording(ghost)
        if lead.meta.get("task") not in TASK_NAMES:
            raise ValueError(
                f"{source} is not an episode of a task, so no controller can run on it;"
                f" its ghost must be a recording, and {ghost} is not one"
            )
        return vehgym.rerun(lead, ghost)

    return [lead, *map(read, ghosts)]
