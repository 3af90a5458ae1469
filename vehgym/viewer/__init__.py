"""Draws from a recording and nothing else."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # standard output may be carrying JSON

from vehgym.viewer.clip import write_clip
from vehgym.viewer.figure import plot
from vehgym.viewer.live import LiveWindow
from vehgym.viewer.picture import render_frame
from vehgym.viewer.player import play

__all__ = ["LiveWindow", "play", "plot", "render_frame", "write_clip"]
