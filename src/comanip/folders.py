"""Where results go."""

import tempfile
import time
from pathlib import Path

from comanip.errors import InputError


def make_result_folder(chosen: Path | None, kind: str) -> Path:
    """Make the chosen folder, or a new one under runs/. Earlier results are never overwritten."""
    if chosen is None:
        Path("runs").mkdir(exist_ok=True)
        prefix = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-"
        return Path(tempfile.mkdtemp(prefix=prefix, dir="runs"))
    if chosen.is_dir() and any(chosen.iterdir()):
        raise InputError(f"{chosen} is not empty, and nothing is overwritten: name a new folder.")
    chosen.mkdir(parents=True, exist_ok=True)
    return chosen
