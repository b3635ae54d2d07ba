"""Where results go. Nothing is overwritten, and a write that fails leaves nothing behind."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from comanip.errors import InputError

DRAFT_PREFIX = ".comanip-draft-"


def check_unused(path: Path) -> None:
    """Refuse a path that is taken."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists, and nothing is overwritten: name a new file.")


@contextmanager
def new_file(path: Path | str, replace: bool = False) -> Iterator[Path]:
    """Give a draft to write, which becomes `path` once it is whole.

    With `replace`, a file that is there stays as it was until then.
    """
    path = Path(path)
    if not replace:
        check_unused(path)
    try:
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=path.parent) as drafts:
            draft = Path(drafts, path.name)
            yield draft
            if not replace:
                path.touch(exist_ok=False)  # Another process may have been quicker.
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Mend that, or write elsewhere."
        ) from error


def make_result_folder(chosen: Path | None, kind: str) -> Path:
    """Make the chosen folder, or a new one under runs/."""
    if chosen is None:
        Path("runs").mkdir(exist_ok=True)
        prefix = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-"
        return Path(tempfile.mkdtemp(prefix=prefix, dir="runs"))
    if chosen.is_dir() and any(not old.name.startswith(DRAFT_PREFIX) for old in chosen.iterdir()):
        raise InputError(f"{chosen} is not empty, and nothing is overwritten: name a new folder.")
    chosen.mkdir(parents=True, exist_ok=True)
    return chosen


@contextmanager
def result_folder(chosen: Path | None, kind: str, keep_data: bool = False) -> Iterator[Path]:
    """A result folder that is put back as it was if the work fails, so that it can be named again.

    `keep_data` is for what cannot be made again, such as a recording: only empty files go.
    """
    is_new = chosen is None or not chosen.exists()
    folder = make_result_folder(chosen, kind)
    try:
        yield folder
    except BaseException:
        for path in sorted(folder.rglob("*"), reverse=True):
            with suppress(OSError):
                if path.is_dir():
                    path.rmdir()
                elif not (keep_data and path.stat().st_size):
                    path.unlink()
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise
