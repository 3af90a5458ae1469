"""Naming the place in a user's own code where it raised."""

import traceback
from pathlib import Path
from types import FrameType

USER_PREFIX = "vehgym_user_"  # of the modules that hold users' controller files


def is_users(error: BaseException) -> bool:
    return any(map(_is_users, (frame for frame, _ in traceback.walk_tb(error.__traceback__))))


def describe_fault(error: BaseException) -> str:
    """With the last line of the user's file that ran, or else the line that raised."""
    frames = list(traceback.walk_tb(error.__traceback__))
    frame, line = ([each for each in frames if _is_users(each[0])] or frames)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.f_code.co_filename).name}, line {line})"


def _is_users(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").startswith(USER_PREFIX)
