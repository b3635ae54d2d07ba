"""Finds bags in folders, and the files that make up each."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from comanip.errors import InputError
from comanip.yaml_files import read_yaml

METADATA = "metadata.yaml"
_STORAGE = re.compile(r"(?P<stem>[^.].*?)\.(mcap|db3|bag|bag\.active)(\.zstd)?", re.I)
_DATE = r"(?P<date>\d{4}([-_]\d\d){5})"
# How recorders name the parts of a bag. In the first two, each part has the time of its own start.
_PART_NAMES = (
    re.compile(rf"(?P<part>\d{{1,4}})_(?P<name>.*?)_?{_DATE}"),  # newer rosbag2
    re.compile(rf"(?P<name>.*?)_?{_DATE}_(?P<part>\d{{1,4}})"),  # rosbag --split, and rosbag2
    re.compile(r"(?P<name>.*)(?P<date>)_(?P<part>\d{1,4})"),  # A longer number is a date.
)


@dataclass
class BagFiles:
    """A bag's storage files in order, and what is known to be missing from them."""

    paths: list[Path]
    expected: int | None = None  # messages, according to the metadata
    losses: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Part(NamedTuple):
    """A file's place in a recording, by its name. They sort in the order of recording."""

    name: str
    date: str
    number: int  # -1 for a file that is not named as a part

    @classmethod
    def of(cls, path: Path) -> "_Part":
        stem = _STORAGE.sub(r"\g<stem>", path.name)
        if match := next(filter(None, (form.fullmatch(stem) for form in _PART_NAMES)), None):
            return cls(match["name"], match["date"], int(match["part"]))
        return cls(stem, "", -1)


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
    return list(dict.fromkeys(_join_parts(list(bags.values()))))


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
    """Return the files of one bag, given as its folder, its first part or a single file."""
    listed, expected = _read_metadata(bag if bag.is_dir() else bag.parent)
    if bag.is_dir():
        files = BagFiles(_storage_files(bag), expected)
        if not files.paths:
            raise InputError(f"{bag} has no .mcap, .db3 or .bag file: copy the whole bag.")
    elif bag.name in listed:
        files = BagFiles([bag], expected if len(listed) == 1 else None)
        files.losses += [_explain_one_part(bag, len(listed))] * (len(listed) > 1)
        return files
    else:
        listed, parts = [], _find_fellow_parts(bag)
        if parts[0] != bag:  # Where no date is in the names, these may be a lab's own numbers.
            losses = [_explain_one_part(bag, len(parts))] * bool(_Part.of(bag).date)
            return BagFiles([bag], losses=losses)
        files = BagFiles(parts)
        if len(parts) == 1:
            return files
        files.notes.append(f"Its {len(parts)} parts are read as one, up to {parts[-1].name}.")
    present = {path.name.removesuffix(".zstd") for path in files.paths}
    numbers = {_Part.of(path).number for path in files.paths}
    missing = [name for name in listed if name.removesuffix(".zstd") not in present]
    if not listed:
        missing = [f"Part {number}" for number in range(max(numbers)) if number not in numbers]
        if ".bag" not in files.paths[0].suffixes:
            files.notes.append(f"There is no readable {METADATA}, as when the recorder is killed.")
    files.losses += [f"{name} is missing, with its messages." for name in missing]
    return files


def _explain_one_part(file: Path, count: int) -> str:
    return f"{file.name} is one of {count} files of a split bag: name its folder to read them all."


def _search(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = _storage_files(path)
    recordings = _group_parts(files)
    is_one_split = len(recordings) == 1 and (len(files) > 1 or _Part.of(files[0]).number == 0)
    if ((path / METADATA).exists() and (files or _read_metadata(path)[0])) or is_one_split:
        return [path]
    folders = [child for child in path.iterdir() if child.is_dir() and not child.is_symlink()]
    firsts = sorted((parts[0] for parts in recordings), key=_natural)
    return firsts + [bag for folder in sorted(folders, key=_natural) for bag in _search(folder)]


def _group_parts(files: list[Path]) -> list[list[Path]]:
    """The files of each recording. Parts without a date in their names must count from 0."""
    groups: list[list[Path]] = []
    for path in sorted(files, key=_Part.of):
        part = _Part.of(path)
        if groups:
            first, last = _Part.of(groups[-1][0]), _Part.of(groups[-1][-1])
            is_split = (first.date or first.number == 0) and bool(first.date) == bool(part.date)
            if is_split and part.name == last.name and part.number > last.number:
                groups[-1].append(path)
                continue
        groups.append([path])
    return groups


def _find_fellow_parts(file: Path) -> list[Path]:
    name = _Part.of(file).name
    namesakes = [path for path in _storage_files(file.parent) if _Part.of(path).name == name]
    return next((parts for parts in _group_parts(namesakes) if file in parts), [file])


def _join_parts(bags: list[Path]) -> Iterator[Path]:
    """Parts that are named one by one, as a shell's * names them, are still one bag."""
    named = set(bags)
    for bag in bags:
        if bag.is_dir() or _Part.of(bag).number < 0:
            yield bag
        elif bag.name in (listed := _read_metadata(bag.parent)[0]):
            is_whole = len(listed) > 1 and all(bag.with_name(name) in named for name in listed)
            yield bag.parent if is_whole else bag
        else:
            yield first if (first := _find_fellow_parts(bag)[0]) in named else bag


def _storage_files(folder: Path) -> list[Path]:
    files = {path for path in folder.iterdir() if _STORAGE.fullmatch(path.name) and path.is_file()}
    # `ros2 bag play` leaves a decompressed copy beside each file, and a killed recorder may
    # leave half a compressed one.
    copies = {path.with_name(f"{path.name}.zstd") for path in files}
    return sorted(files - copies, key=_natural)


def _read_metadata(folder: Path) -> tuple[list[str], int | None]:
    """Return the names of the files, and the count of messages, that the recorder declared."""
    try:
        declared = read_yaml(folder / METADATA, "metadata")["rosbag2_bagfile_information"]
        names = [Path(name).name for name in declared["relative_file_paths"]]
        return names, int(declared["message_count"])
    except (InputError, KeyError, TypeError, ValueError):
        return [], None


def _natural(path: Path) -> str:
    """A key by which part 10 comes after part 9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name)
