"""Every snippet of the manual runs, page by page, in an empty folder.

A block whose first line is a comment with a file's name becomes that file. Commands get small
budgets. Those that need a display or a CAN bus are only parsed.
"""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer
from tire_support import write_sample_files

from vehgym.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"# ([\w/-]+\.(?:py|toml|csv))\b")
SMALL = {
    "train": "--steps 1",
    "sweep": "--steps 1 --seeds 1 --workers 1",
    "bench": "--episodes 2 --no-robustness --no-tests",
    "replay": "--end 0.1 --size 480x270",
    "tune": "--generations 1",
    "stress": "--rounds 1",
}
ONLY_PARSED = ("drive", "demo", "hil", "export fmu")  # each has tests of its own


@pytest.fixture(autouse=True)
def small_searches(monkeypatch):
    from vehgym.bench import stress, tune

    monkeypatch.setattr("vehgym.bench.regulations.iso3888._ROUNDS", 2)
    monkeypatch.setattr(
        tune, "load_plan", lambda _: tune.Plan(generations=1, episodes=2, spread=0.1)
    )
    monkeypatch.setattr(stress, "_DRAWN", 0.01)


def parse(words):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("vehgym", list(words))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_snippets_run(page, command, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    write_sample_files(tmp_path)
    names = {"__name__": "snippet"}
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    for _, text in blocks:
        if named := FILE_NAME.match(text):
            (tmp_path / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / named[1]).write_text(text, encoding="utf-8")
    for language, text in blocks:
        if language == "python" and not FILE_NAME.match(text):
            exec(compile(text, page.name, "exec"), names)
        lines = text.replace("\\\n", " ").splitlines() if language == "sh" else ()
        for words in (shlex.split(line.rstrip("& "), comments=True) for line in lines):
            if words[:1] != ["vehgym"]:
                continue
            line = shlex.join(word for word in words[1:] if word != "&")
            if line.startswith(ONLY_PARSED):
                parse(shlex.split(line))
                continue
            picture = " --out frame.png" * (words[1] == "replay" and "--out" not in words)
            command(f"{line} {SMALL.get(words[1], '')}{picture}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_tables_are_current_and_the_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert runpy.run_path(str(ROOT / "docs" / "generate.py"))["filled"](text) == text, "make docs"
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", BLOCK.sub("", text)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
