"""The real commands in real windows, on an X server of their own, under xdotool's hands."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

import vehgym
from vehgym.viewer import theme

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")),
    reason="the real window is not tested without Xvfb and xdotool",
)

PATIENCE = 240.0  # s; a first drive compiles the simulator


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def display():
    command = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1600x1000x24"
    with running(command.split(), stdout=subprocess.PIPE, text=True) as server:
        yield f":{int(server.stdout.readline())}"


class Window:
    def __init__(self, display, process):
        self._display, self._process = display, process
        self.id = self.until(self._find)
        self.send(f"windowmove {self.id} 0 0 windowfocus --sync {self.id} mousemove 5 5")

    def _find(self):
        """Once it has drawn a frame: until then SDL may replace the window."""
        found = self.send(f"search --onlyvisible --pid {self._process.pid}")
        return (
            found if found and self.send(f"getwindowname {found}").startswith("vehgym:") else None
        )

    def send(self, line):
        environment = os.environ | {"DISPLAY": self._display}
        command = ["xdotool", *line.split()]
        done = subprocess.run(command, env=environment, capture_output=True, timeout=PATIENCE)
        return done.stdout.decode(errors="replace").strip()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert self._process.poll() is None, "the command has ended"
            assert time.monotonic() < deadline, "the window did not come to that"
            time.sleep(0.03)
        return result

    def title_has(self, pattern):
        return self.until(lambda: re.search(pattern, self.send(f"getwindowname {self.id}")))

    def rests_at(self, seconds):
        self.until(lambda: abs(float(self.title_has(r"at ([\d.]+) s$")[1]) - seconds) < 0.008)

    def pixels(self, *box):
        return np.asarray(ImageGrab.grab(box, xdisplay=self._display))

    def quit(self, key):
        self.send(f"key {key}")
        assert self._process.wait(PATIENCE) == 0


@contextmanager
def opened(display, line, folder):
    command = [sys.executable, "-m", "vehgym", *line.split()]
    with running(command, cwd=folder, env=os.environ | {"DISPLAY": display}) as process:
        yield Window(display, process)


def test_replay_obeys_keys_and_mouse(display, stop, locked_stop, shot, where, tmp_path):
    stop.save(tmp_path / "stop.npz")
    locked_stop.save(tmp_path / "locked.npz")
    end = locked_stop["time"][-1]
    with opened(display, "replay stop.npz --ghost locked.npz --speed 4", tmp_path) as window:

        def shows(time, size=(1280, 720), **look):
            expected = shot(stop, time, [locked_stop], size, **look).frame
            window.until(lambda: np.array_equal(window.pixels(0, 0, *size), expected))

        window.rests_at(end)  # it has played by itself
        window.send("key Right Home Right Right Right Left")
        window.rests_at(0.02)
        shows(0.02)

        window.send("mousemove 100 735 mousedown 1 mousemove 540 600 mouseup 1")  # the timeline
        window.rests_at(end / 2)
        window.send("mousemove 271 500 click 1")  # a quarter into the traces
        window.rests_at(end / 4)

        window.send("key Home mousemove 400 200 click --repeat 4 --delay 10 4 key Tab")
        window.title_has("ABS.*dry, none")
        shows(0.0, zoom=2.0, follow=1)

        window.send("key h")
        window.until(lambda: not where(window.pixels(0, 0, 1280, 60), theme.TEXT)[0].size)
        window.send(f"key Escape 0 Tab windowsize {window.id} 1500 754")
        shows(0.0, (1500, 720))

        window.send("key --delay 10 Down Down Down Down Down space")
        window.title_has(r"playing at 0\.1")
        window.quit("q")


def test_drive_obeys_the_keyboard_and_saves_the_run(display, shot, tmp_path):
    with opened(display, "drive --size 640x360 --out drive.npz", tmp_path) as window:
        window.title_has(r"ABS \+ ESP, dry")
        window.send("keydown Up keydown Left key e s")
        window.title_has("Drive, ABS, concrete")
        for _ in range(20):  # frames, each of which lets time pass
            seen = window.pixels(0, 0, 200, 36)
            window.until(lambda seen=seen: not np.array_equal(window.pixels(0, 0, 200, 36), seen))
        window.send("keyup Up keyup Left")
        window.quit("Escape")
    run = vehgym.load_recording(tmp_path / "drive.npz")
    assert run["accelerator"].max() > 0.5 and run["steer"].max() > 0.1
    assert shot(run, 99.0).picture.view.title == "Drive"
