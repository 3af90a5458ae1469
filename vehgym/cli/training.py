"""`vehgym train`, `vehgym sweep` and `vehgym convert`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from vehgym.cli import arguments as arg
from vehgym.cli import output

if TYPE_CHECKING:
    from vehgym.control.policy import Policy


@arg.takes_env_options
def train(
    options: dict[str, Any],
    task: arg.TaskName,
    out: Annotated[Path, Option(help="Folder for policy.npz and curve.png.")],
    algo: Annotated[
        str | None, Option(help="ppo, sac or dqn; default: the recipe's, or ppo.")
    ] = None,
    seconds: Annotated[float | None, Option(help="Time budget.")] = None,
    steps: Annotated[int | None, Option(help="Step budget; default: the recipe's.")] = None,
    seed: Annotated[int, Option(help="Seed of this training run.")] = 0,
    recipe: Annotated[str | None, Option(help="`shipped`, or a TOML file of changes.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a trained agent.")] = False,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    tensorboard: Annotated[bool, Option("--tensorboard", help="Log to OUT/tensorboard.")] = False,
    json: arg.Json = False,
) -> None:
    """Train an agent with Stable-Baselines3."""
    from vehgym.control.choose import POLICY_FILE
    from vehgym.learn.journal import CHECKPOINT_FILE

    settings: dict[str, Any] = {
        "seconds": seconds,
        "steps": steps,
        "overwrite": overwrite,
        "resume": resume,
    }
    settings |= {"tensorboard": tensorboard}
    finished = resume and (out / POLICY_FILE).exists() and not (out / CHECKPOINT_FILE).exists()
    try:
        policy = train_with_progress(
            task, out, algo=algo, seed=seed, recipe=recipe, **settings, **options
        )
    except KeyboardInterrupt:
        output.note("Interrupted. Add --resume to the same command to go on.")
        raise Exit(130) from None
    if finished:
        output.note(f"The run in {out} has already finished.")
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
    steps, seconds = training["steps"], max(training["seconds"], 0.1)
    return (
        f"Trained for {steps:,} steps in {seconds:.0f} s: {steps / seconds:,.0f} steps/s, with"
        f" {training['env_seconds'] / seconds:.0%} of the time in the envs. Saved {path}, whose"
        f" validation score is {output.number(training['kept']['validation_score'])}"
    )


@arg.takes_env_options
def sweep(
    options: dict[str, Any],
    task: arg.TaskName,
    out: Annotated[Path, Option(help="Folder; each run gets RECIPE/seed-N in it.")],
    recipes: Annotated[
        list[str] | None, Option("--recipe", help="A name or a TOML file. Repeat it; default: ppo.")
    ] = None,
    seeds: Annotated[int, Option(help="Runs per recipe.")] = 3,
    steps: Annotated[int | None, Option(help="Step budget; default: each recipe's.")] = None,
    workers: arg.Workers = None,
    cluster: arg.Cluster = None,
    json: arg.Json = False,
) -> None:
    """Train recipes from several seeds. Run it again to finish an interrupted sweep."""
    from vehgym.learn.sweep import sweep
    from vehgym.tasks.threads import usable_cores

    recipes, workers = recipes or ["ppo"], usable_cores() if workers is None else workers
    output.note("If this is interrupted, run it again to go on.")
    with output.progress_bars() as bars:
        bar = bars.add_task("training", total=len(recipes) * seeds)
        runs = sweep(
            task, out, recipes, seeds, steps, workers, cluster, lambda: bars.advance(bar), **options
        )
    scores = {
        name: [policy.manifest.training["kept"]["validation_score"] for policy in policies]
        for name, policies in runs.items()
    }
    if json:
        output.show_json({"folder": str(out), "validation_scores": scores})
        return
    table = output.new_table("validation score", "mean", "lowest", "highest", numbers_from=1)
    for name, each in scores.items():
        table.add_row(name, *map(output.number, (sum(each) / len(each), min(each), max(each))))
    output.show(table)
    output.note(f"Saved {len(recipes) * seeds} agents in {out}")


@arg.takes_env_options
def convert(
    options: dict[str, Any],
    task: arg.TaskName,
    model: Annotated[Path, Argument(help="A .zip that Stable-Baselines3 saved.")],
    out: Annotated[Path, Option(help="The policy file to write, as .npz.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a trained agent.")] = False,
) -> None:
    """Turn your own SB3 model into a policy that runs without torch."""
    from vehgym.control.convert import convert
    from vehgym.storage import check_free, check_name

    check_name(out, "a policy", ".npz")
    check_free(out, overwrite)
    convert(model, task, **options).save(out)
    output.note(f"Saved {out}")
