import shlex
import sys

import pytest
from hypothesis import settings

from vehgym.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run a command line in an empty folder; returns its output and its messages."""

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["vehgym", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return out, err

    monkeypatch.chdir(tmp_path)
    return run
