import pytest
from fuzz_support import KINDS, checkpoint, fuzz

from vehgym.storage import read_archive, write_archive


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_refused_or_usable(kind, tmp_path):
    counts, faults, _ = fuzz(kind, tmp_path, range(40))
    assert not faults
    assert counts["used"] and counts["refused"]


def test_a_checkpoint_with_impossible_contents_is_refused(tmp_path):
    name, content, use = checkpoint(tmp_path)
    (path := tmp_path / name).write_bytes(content)
    manifest, arrays = read_archive(path, "checkpoint", 1)
    moment, scalars = "optimizer0/0/exp_avg_sq", "scalar/rate_and_return_statistics"
    journals = [{"steps": 10**400}, {"resumptions": -5}, {"seconds": -1.0}]
    others = [{moment: None}, {moment: arrays[moment][:1]}, {scalars: arrays[scalars] + 1e30}]
    for journal, other in [*((each, {}) for each in journals), *(({}, each) for each in others)]:
        kept = {key: array for key, array in {**arrays, **other}.items() if array is not None}
        write_archive(path, "checkpoint", 1, {"journal": manifest["journal"] | journal}, kept)
        with pytest.raises(ValueError, match="damaged"):
            use(path)
