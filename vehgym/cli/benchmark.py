"""`vehgym bench` and `vehgym stress`."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from vehgym.cli import arguments as arg
from vehgym.cli import output
from vehgym.formats import number

if TYPE_CHECKING:
    from vehgym.bench.comparison import Comparison


@arg.takes_env_options
def bench(
    options: dict[str, Any],
    task: arg.TaskName,
    controllers: Annotated[
        list[str] | None,
        Option(
            "--controller", "-c", help=f"{arg.CONTROLLER_HELP} Repeat it; default: all shipped."
        ),
    ] = None,
    episodes: Annotated[int | None, Option(help="Per controller; default: the task's.")] = None,
    seed: arg.Seed = 0,
    out: Annotated[Path | None, Option(help="Folder for the JSON, CSV and HTML report.")] = None,
    tests: Annotated[bool, Option(help="Add the task's regulation test.")] = True,
    robustness: Annotated[
        bool | None,
        Option(help="Add the robustness grid; default: with --out.", show_default=False),
    ] = None,
    workers: arg.Workers = None,
    cluster: arg.Cluster = None,
    json: arg.Json = False,
) -> None:
    """Compare controllers on the same episodes."""
    from vehgym.bench.comparison import FILES
    from vehgym.storage import check_writable

    for name in FILES if out is not None else ():
        check_writable(Path(out or "") / name)
    extras = {"tests": tests, "robustness": out is not None if robustness is None else robustness}
    comparison = compare_with_progress(
        task, controllers, episodes, seed, workers=workers, cluster=cluster, **extras, **options
    )
    saved = comparison.save(out) if out is not None else []
    if json:
        output.show_json(comparison.summary())
    else:
        show_comparison(comparison)
    if saved:
        output.note(f"Saved {', '.join(map(str, saved))}")


def compare_with_progress(*arguments: Any, **settings: Any) -> "Comparison":
    from vehgym.bench.compare import compare

    with output.progress_bars() as bars:
        shown: dict[str, Any] = {"": bars.add_task("running", total=None)}

        def report(label: str, done: int, total: int) -> None:
            bars.update(shown[""], visible=False)
            if label not in shown:
                shown[label] = bars.add_task(label, total=total)
            bars.advance(shown[label], done)

        settings["progress"] = report
        return compare(*arguments, **settings)


def show_comparison(comparison: "Comparison") -> None:
    summary, task = comparison.summary(), comparison.options.task
    title = (
        f"{summary['title']}: means over {summary['episodes']} episodes from seed {summary['seed']}"
    )
    columns = {}
    for name, figures in summary["controllers"].items():
        score, risk = figures["score"], summary["risk"][name]
        half = None if score["low"] is None else 0.5 * (score["high"] - score["low"])
        columns[name] = {figure: number(values["mean"]) for figure, values in figures.items()} | {
            "score, 95% ±": number(half),
            "score, worst 5%": number(risk["worst_5_percent"]),
            "failures": f"{risk['failure_rate']:.1%}",
            **{t: "passed" if v[name]["passed"] else "failed" for t, v in summary["tests"].items()},
        }
    output.show_figures(task, title, columns)
    _show_lead(summary)
    for name in summary["with_preview"]:
        output.show(f"{name} sees the whole trip ahead, which no real car does.")
    if any(f["mean"] is None for each in summary["controllers"].values() for f in each.values()):
        output.show("A mean is `none` where an episode ended before the figure had a value.")
    for name, risk in summary["risk"].items():
        for error in risk["errors"][:1]:
            output.show(
                f"{name} failed in {risk['controller_errors']} episodes, which went on without it."
                f" At seed {error['seed']}: {error['cause']}"
            )
    for vehicle, scores in (summary["robustness"] or {"scores": {}})["scores"].items():
        table = output.new_table(f"score on {vehicle}", *scores, numbers_from=1)
        for row, setting in enumerate(summary["robustness"]["settings"]):
            table.add_row(setting, *(number(each and each[row]) for each in scores.values()))
        output.show(table)
        for name, counts in summary["robustness"]["controller_errors"][vehicle].items():
            if counts and sum(counts):
                output.show(f"{name} failed in {sum(counts)} of these episodes on {vehicle}.")


def _show_lead(summary: dict[str, Any]) -> None:
    """Each controller against the next best."""
    means = {name: figures["score"]["mean"] for name, figures in summary["controllers"].items()}
    ranked = sorted(means, key=means.__getitem__, reverse=True)
    for better, worse in pairwise(ranked):
        pair = next(
            p for p in summary["paired"] if {p["controller"], p["against"]} == {better, worse}
        )
        if pair["low"] is not None:
            sign = 1.0 if pair["controller"] == better else -1.0
            low, high = sorted((sign * pair["low"], sign * pair["high"]))
            output.show(
                f"{better} leads {worse} by {number(abs(pair['mean']))}, paired 95% interval"
                f" {number(low)} to {number(high)}{'' if low > 0.0 else ': not clear'}"
            )


@arg.takes_env_options
def stress(
    options: dict[str, Any],
    task: arg.TaskName,
    controller: arg.ControllerName = "agent",
    metric: Annotated[str, Option(help="What to make worst.")] = "score",
    rounds: Annotated[int, Option(help="Of CMA-ES, from each of three starts.")] = 15,
    seed: arg.Seed = 0,
    out: Annotated[Path | None, Option(help="Folder; default: a new one in runs/.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier result.")] = False,
    json: arg.Json = False,
) -> None:
    """Find the episode in a scenario's ranges where a controller does worst."""
    from vehgym.bench.comparison import replay_command
    from vehgym.bench.stress import FILES, stress
    from vehgym.storage import check_free

    for path in [out / name for name in FILES] if out is not None else ():
        check_free(path, overwrite)
    with output.progress_bars() as bars:
        bar = bars.add_task("searching", total=None)
        worst = stress(
            task,
            controller,
            metric,
            rounds,
            seed,
            lambda n: bars.update(bar, total=n, advance=1),
            **options,
        )
    scenario, recording = worst.save(out or arg.new_folder("stress"))
    kept = {
        k: v for k, v in options.items() if k not in ("scenario", "conditions", "cycle", "unit")
    }
    again = replay_command(task, controller, worst.seed, {"scenario": scenario, **kept})
    meta = worst.recording.meta
    if json:
        figures = {"typical": worst.typical, "worst_drawn": worst.worst_drawn, "worst": worst.value}
        output.show_json(
            {
                "metric": metric,
                **{k: v if v is None or abs(v) < 1e300 else None for k, v in figures.items()},
            }
            | {
                name: meta[name]
                for name in ("env_id", "controller", "seed", "conditions", "metrics")
            }
            | {"scenario": str(scenario), "recording": str(recording), "replay": again}
        )
        return
    output.show(
        f"{metric} of {controller}: {number(worst.typical)} is typical, "
        f"{number(worst.worst_drawn)} the worst at random, {number(worst.value)} the worst, on"
        f" {' and '.join(dict.fromkeys(meta['road']['surfaces']))}"
    )
    output.show(f"Saved {scenario} and {recording}. To run it again:\n{again}")
