"""Tables on standard output, progress on standard error."""

import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

if TYPE_CHECKING:
    from vehgym.tasks.task import Task


def show(content: Any) -> None:
    """Markup is off, so that users' names stay text."""
    Console(markup=False, highlight=False, emoji=False).print(
        content, soft_wrap=isinstance(content, str)
    )


def note(message: str) -> None:
    print(message, file=sys.stderr)


def show_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def progress_bars() -> Progress:
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.percentage:3.0f}%"),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    )


def new_table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    return table


def show_figures(task: "Task", title: str, columns: Mapping[str, Mapping[str, str]]) -> None:
    """One column per controller, one row per metric."""
    table = new_table("", "", *columns)
    for column in table.columns[2:]:
        column.justify = "right"
    for name, path in task.results.items():
        if not name.startswith("reward_"):
            cells = [figures.get(name, "none") for figures in columns.values()]
            table.add_row(name, task.layout.signals[path].unit, *cells)
    show(title)
    show(table)


def number(value: float | None) -> str:
    if value is None:
        return "none"
    return f"{value:.{1 if abs(value) >= 100 else 2 if abs(value) >= 2 else 3}f}"


def show_comparison(task: "Task", summary: Mapping[str, Any]) -> None:
    title = (
        f"{summary['env_id']}, {summary['scenario']}, {summary['vehicle']}: means over"
        f" {summary['episodes']} episodes from seed {summary['seed']}"
    )
    columns = {
        controller: {name: number(figure["mean"]) for name, figure in figures.items()}
        for controller, figures in summary["controllers"].items()
    }
    show_figures(task, title, columns)
    for controller in summary["with_preview"]:
        show(f"{controller} sees the whole trip ahead, which no real car does.")
    if any("none" in column.values() for column in columns.values()):
        show("A mean is `none` where an episode timed out before the figure had a value.")
