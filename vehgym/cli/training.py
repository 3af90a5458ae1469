"""`vehgym train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from vehgym.cli import arguments as arg
from vehgym.cli import output

if TYPE_CHECKING:
    from vehgym.control.policy import Policy


@arg.takes_env_options
def train(
    options: dict[str, Any],
    task: arg.TaskName,
    out: Annotated[Path, Option(help="Folder for policy.npz.")],
    algo: Annotated[str, Option(help="The algorithm.")] = "ppo",
    seconds: Annotated[float | None, Option(help="Time budget.")] = None,
    steps: Annotated[int | None, Option(help="Step budget; default: the recipe's.")] = None,
    seed: Annotated[int, Option(help="Seed of this training run.")] = 0,
    recipe: Annotated[Path | None, Option(help="TOML file that changes the recipe.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a trained agent.")] = False,
    json: arg.Json = False,
) -> None:
    """Train an agent with Stable-Baselines3."""
    from vehgym.control.choose import POLICY_FILE

    budget = {"seconds": seconds, "steps": steps}
    policy = train_with_progress(
        task, out, algo=algo, seed=seed, recipe=recipe, overwrite=overwrite, **budget, **options
    )
    if json:
        output.show_json({"policy": str(out / POLICY_FILE), **policy.manifest.training})
    else:
        output.show(describe_training(policy, out / POLICY_FILE))


def train_with_progress(task: str, out: Path, **settings: Any) -> "Policy":
    with output.progress_bars() as bars:
        bar = bars.add_task("loading and compiling", total=None)
        from vehgym.learn.training import train

        def report(share: float, steps: int, score: float | None) -> None:
            text = f"training: {steps / 1e6:.1f}M steps, score {output.number(score)}"
            bars.update(bar, description=text, total=1.0, completed=share)

        return train(task, out, progress=report, **settings)


def describe_training(policy: "Policy", path: Path) -> str:
    training = policy.manifest.training
    return f"Trained for {training['steps']:,} steps in {training['seconds']:.0f} s; saved {path}"
