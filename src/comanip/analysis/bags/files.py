"""Finds bags in folders, and the files that make up each."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from comanip.errors import InputError

METADATA = "metadata.yaml"
_STORAGE = re.compile(
    r"(?P<stem>[^.].*?)(_(?P<part>\d+))?\.(mcap|db3|bag|bag\.active)(?P<packed>\.zstd)?", re.I
)


@dataclass
class BagFiles:
    """A bag's storage files in order, and what is known to be missing from them."""

    paths: list[Path]
    expected: int | None = None  # messages, according to the metadata
    losses: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def is_bag(path: Path) -> bool:
    """Whether the path can only be meant as a bag, or as a folder of bags."""
    return path.is_dir() or path.name == METADATA or bool(_STORAGE.fullmatch(path.name))


def find_bags(paths: Iterable[Path]) -> list[Path]:
    """Return each bag once. A folder that is not a bag stands for all the bags below it."""
    bags: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        found = _search(path.parent if path.name == METADATA else path)
        if not found:
            raise InputError(f"{path} holds no bag: no .mcap, .db3 or .bag file is in or below it.")
        for bag in found:
            bags.setdefault(bag.resolve(), bag)
    return list(bags.values())


def name_bags(bags: Sequence[Path]) -> list[str]:
    """Each bag's path below the folder that holds them all. Many are just called `bag`."""
    common = os.path.commonpath([bag.resolve().parent for bag in bags])
    return [str(bag.resolve().relative_to(common)) for bag in bags]


def check_outside(folder: Path, bags: Iterable[Path]) -> None:
    """Refuse to put results inside a bag's own folder."""
    for bag in bags:
        if bag.is_dir() and folder.resolve().is_relative_to(bag.resolve()):
            raise InputError(
                f"{folder} lies inside the bag {bag}, and a bag is never changed: "
                "name another folder with --out."
            )


def list_files(bag: Path) -> BagFiles:
    """Return the files of one bag, given as its folder or as a single file."""
    if not bag.is_dir():
        listed, expected = _read_metadata(bag.parent)
        files = BagFiles([bag], expected if listed == [bag.name] else None)
        if bag.name in listed and len(listed) > 1:
            files.losses.append(
                f"{bag.name} is one of {len(listed)} files of a split bag: "
                "name its folder to read them all."
            )
        return files
    listed, expected = _read_metadata(bag)
    files = BagFiles(_storage_files(bag), expected)
    if not files.paths:
        raise InputError(f"{bag} has no .mcap, .db3 or .bag file: copy the whole bag.")
    present = {path.name.removesuffix(".zstd") for path in files.paths}
    parts = {_part(path.name) for path in files.paths}
    missing = [name for name in listed if name.removesuffix(".zstd") not in present]
    if not listed:
        missing = [f"Part {part}" for part in range(max(parts)) if part not in parts]
        files.notes.append(f"There is no readable {METADATA}, as when the recorder is killed.")
    files.losses += [f"{name} is missing, with its messages." for name in missing]
    return files


def _search(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = _storage_files(path)
    if ((path / METADATA).exists() and (files or _read_metadata(path)[0])) or _is_one_split(files):
        return [path]
    folders = [child for child in path.iterdir() if child.is_dir() and not child.is_symlink()]
    return files + [bag for folder in sorted(folders, key=_natural) for bag in _search(folder)]


def _is_one_split(files: list[Path]) -> bool:
    """Whether the files are named as a recorder names the parts of one bag: x_0, x_1, …"""
    stems = {_STORAGE.sub(r"\g<stem>", path.name) for path in files}
    return len(stems) == 1 and _part(files[0].name) == 0


def _storage_files(folder: Path) -> list[Path]:
    files = {path for path in folder.iterdir() if _STORAGE.fullmatch(path.name) and path.is_file()}
    # `ros2 bag play` leaves a decompressed copy beside each file, and a killed recorder may
    # leave half a compressed one.
    copies = {path.with_name(f"{path.name}.zstd") for path in files}
    return sorted(files - copies, key=_natural)


def _read_metadata(folder: Path) -> tuple[list[str], int | None]:
    """Return the names of the files, and the count of messages, that the recorder declared."""
    try:
        declared = yaml.safe_load((folder / METADATA).read_bytes())["rosbag2_bagfile_information"]
        names = [Path(name).name for name in declared["relative_file_paths"]]
        return names, int(declared["message_count"])
    except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
        return [], None


def _part(name: str) -> int:
    part = _STORAGE.sub(r"\g<part>", name)
    return int(part) if 0 < len(part) < 5 else -1  # A longer number is a date or a time.


def _natural(path: Path) -> str:
    """A key by which part 10 comes after part 9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name)
