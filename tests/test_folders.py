import errno
import os

import pytest

from comanip.errors import InputError
from comanip.folders import new_file, result_folder


def fill_disk(path, **options):
    with new_file(path, **options) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_failed_write_leaves_nothing_and_names_the_cause(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv: No space left"):
        fill_disk(tmp_path / "a.csv")
    assert not any(tmp_path.iterdir())


def test_a_failed_replacement_keeps_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(InputError):
        fill_disk(path, replace=True)
    assert path.read_text() == "old"


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path):
    with pytest.raises(InputError), new_file(path := tmp_path / "a.csv") as draft:
        draft.write_text("ours")
        path.write_text("theirs")
    assert path.read_text() == "theirs"


@pytest.mark.parametrize(("keep_data", "left"), [(False, []), (True, ["out", "bag.mcap"])])
def test_a_result_folder_is_put_back_after_a_failure(tmp_path, keep_data, left):
    with pytest.raises(InputError), result_folder(tmp_path / "out", "demo", keep_data) as folder:
        (folder / "bag.mcap").write_text("data")
        (folder / "logs").mkdir()
        (folder / "logs" / "empty.log").touch()
        fill_disk(folder / "report.html")
    assert [path.name for path in sorted(tmp_path.rglob("*"))] == left
