import pytest
from fuzz_support import KINDS, fuzz


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_refused_or_usable(kind, tmp_path):
    counts, faults, _ = fuzz(kind, tmp_path, range(40))
    assert not faults
    assert counts["used"] and counts["refused"]
