"""`vehgym demo`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from vehgym.cli import arguments as arg
from vehgym.cli import output
from vehgym.cli.benchmark import compare_with_progress, show_comparison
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
    from vehgym.tasks import get_task
    from vehgym.tasks.options import whole_number

    whole_number("episodes", episodes, 1, MAX_EPISODES)
    out = out or arg.new_folder("demo")
    output.note(f"Training PPO for {seconds:g} s. A first run also compiles the simulator.")
    policy = train_with_progress("abs", out, seconds=seconds, scenario=_SCENARIO)
    output.note(describe_training(policy, out / POLICY_FILE))

    controllers: dict[str, Any] = {name: name for name in baselines(get_task("abs"))}
    controllers["trained"] = out
    comparison = compare_with_progress(
        "abs", controllers, episodes, tests=False, scenario=_SCENARIO
    )
    comparison.save(out)
    if json:
        output.show_json(comparison.summary())
    else:
        show_comparison(comparison)

    runs = [
        record("abs", controllers[name], scenario="wet")
        for name in ("trained", "threshold", "none")
    ]
    runs[0].meta["controller"] = "trained"
    runs[0].save(out / "run.npz")
    write_with_progress(runs, out / "replay.gif")
