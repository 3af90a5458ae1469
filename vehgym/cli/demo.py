"""`vehgym demo`."""

from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from vehgym.cli import arguments as arg
from vehgym.cli import output
from vehgym.cli.episodes import compare_with_progress
from vehgym.cli.training import describe_training, train_with_progress
from vehgym.cli.viewing import write_with_progress

_SCENARIO = "uniform"


def demo(
    out: Annotated[Path | None, Option(help="Folder; default: a new one in runs/.")] = None,
    seconds: Annotated[float, Option(help="Training time.")] = 60.0,
    episodes: Annotated[int, Option(help="Episodes per controller.")] = 1000,
    json: arg.Json = False,
) -> None:
    """Train an ABS agent, compare it with the baselines, and write a replay."""
    from vehgym.bench.episodes import MAX_EPISODES, record
    from vehgym.control.choose import POLICY_FILE, baselines
    from vehgym.tasks.options import resolve, whole_number

    whole_number("episodes", episodes, 1, MAX_EPISODES)
    folders = (Path("runs", f"demo-{number}") for number in count(1))
    out = out or next(folder for folder in folders if not folder.exists())
    options = resolve("abs", scenario=_SCENARIO)
    output.note(f"Training PPO for {seconds:g} s. A first run also compiles the simulator.")
    policy = train_with_progress("abs", out, seconds=seconds, scenario=_SCENARIO)
    output.note(describe_training(policy, out / POLICY_FILE))

    controllers: dict[str, Any] = {
        **{name: name for name in baselines(options.task)},
        "trained": policy,
    }
    comparison = compare_with_progress(options, controllers, episodes, seed=0)
    comparison.save(out)
    if json:
        output.show_json(comparison.summary())
    else:
        output.show_comparison(options.task, comparison.summary())

    runs = [
        record("abs", controllers[name], scenario="wet")
        for name in ("trained", "threshold", "none")
    ]
    runs[0].meta["controller"] = "trained"
    runs[0].save(out / "run.npz")
    write_with_progress(runs, out / "replay.gif")
