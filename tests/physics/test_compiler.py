"""The disk cache, on a small kernel."""

import os
import subprocess
import sys

CODE = "import vehgym; print(vehgym.tire.dugoff(-1.0, 0.0, 4000.0)[0])"


def start(code=CODE, **variables):
    line, environment = [sys.executable, "-c", code], os.environ | variables
    return subprocess.Popen(line, env=environment, stdout=subprocess.PIPE, text=True)


def test_two_processes_compile_at_once_and_leave_a_sound_cache(tmp_path):
    for count in (2, 1):
        running = [start(NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(count)]
        assert [process.communicate()[0] for process in running] == ["-4000.0\n"] * count
    assert list(tmp_path.rglob("*.nbc"))


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    """File permissions would not stop root, so each of numba's folders is made to refuse."""
    refuse = "import numba.core.caching as c\ndef no(self): raise PermissionError\n"
    refuse += "c._CacheLocator.ensure_cache_path = no\n"
    assert start(refuse + CODE, NUMBA_CACHE_DIR=str(tmp_path)).communicate()[0] == "-4000.0\n"
    assert not list(tmp_path.rglob("*.nbc"))


def test_an_edit_to_anything_that_a_users_kernel_reaches_compiles_it_anew(tmp_path):
    mine = "import helper\nfrom vehgym.physics.compiler import kernel\n"
    (tmp_path / "mine.py").write_text(mine + "@kernel\ndef run(x): return helper.gain(x)")
    helper = "from settings import GAIN\nfrom vehgym.physics.compiler import law\n"
    variables = {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    code = "import mine; print(mine.run(3), len(mine.run.stats.cache_hits))"
    edits = [(2, "*", "6 0"), (5, "*", "15 0"), (5, "+", "8 0"), (5, "+", "8 1")]
    for count, (gain, operator, printed) in enumerate(edits):
        (tmp_path / "settings.py").write_text(f"GAIN = {gain}")
        (tmp_path / "helper.py").write_text(f"{helper}@law\ndef gain(x): return GAIN {operator} x")
        assert start(code, **variables).communicate()[0].strip() == printed, count
