"""Tables on standard output, progress on standard error."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from vehgym.formats import number as number

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.table import Table

    from vehgym.tasks.task import Task

_JSON_STREAM: ContextVar[Any] = ContextVar("json_stream")


def show(content: Any) -> None:
    """Markup is off, so that users' names stay text."""
    from rich.console import Console

    Console(markup=False, highlight=False, emoji=False).print(
        content, soft_wrap=isinstance(content, str)
    )


def note(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def keeping_stdout(for_json: bool) -> Iterator[None]:
    """Send all but `show_json` to standard error: a user's controller may print."""
    token = _JSON_STREAM.set(sys.stdout)
    try:
        with redirect_stdout(sys.stderr if for_json else sys.stdout):
            yield
    finally:
        _JSON_STREAM.reset(token)


def show_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False), file=_JSON_STREAM.get(sys.stdout))


def progress_bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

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


def new_table(*headers: str, numbers_from: int = 99) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, header in enumerate(headers):
        table.add_column(
            header, overflow="fold", justify="left" if column < numbers_from else "right"
        )
    return table


def show_figures(task: "Task", title: str, columns: Mapping[str, Mapping[str, str]]) -> None:
    """One column per controller, one row per figure."""
    table = new_table("", "", *columns, numbers_from=2)
    units = {name: task.layout.signals[path].unit for name, path in task.results.items()}
    for name in next(iter(columns.values())):
        if not name.startswith("reward_"):
            table.add_row(name, units.get(name, ""), *(each[name] for each in columns.values()))
    show(title)
    show(table)
