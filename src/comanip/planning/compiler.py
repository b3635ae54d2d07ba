"""Turns CasADi functions into machine code, once, in a cache that processes share."""

import functools
import hashlib
import logging
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import casadi as ca
from filelock import FileLock
from platformdirs import user_cache_path
from tqdm import tqdm

from comanip.errors import SetupError

log = logging.getLogger(__name__)

Builders = Mapping[str, Callable[[], ca.Function]]

_PACKAGE = Path(__file__).parents[1]
_SOURCES = ("model/symbolic.py", "planning/expressions/*.py")
# Not -ffast-math: loading a library built with it changes how the whole process rounds.
_FLAGS = (
    "-O2 -march=native -fPIC -fno-semantic-interposition -fno-math-errno -fno-trapping-math "
    "-fno-signed-zeros -freciprocal-math -ffinite-math-only"
)
_LARGE_SOURCE = 300_000  # bytes: past this, -O2 takes ten seconds or more


def cache_folder() -> Path:
    """Where compiled code is kept. It is safe to delete."""
    return Path(os.environ.get("COMANIP_CACHE") or user_cache_path("comanip"))


def load_functions(builders: Builders, identity: str, title: str) -> dict[str, ca.Function]:
    """The functions, compiled if a C compiler works, and on CasADi's interpreter if not.

    `identity` must differ wherever the builders' results do, other than by this package's source.
    """
    command = (*shlex.split(os.environ.get("CC") or "cc"), *_FLAGS.split())
    target = _describe_target(command)
    if target is None:
        return {name: build() for name, build in builders.items()}
    key = hashlib.sha256(f"{identity}{command}{target}{_source_digest()}".encode()).hexdigest()
    folder = cache_folder() / key[:20]
    try:
        functions = _load_cached(builders, folder)
        if len(functions) < len(builders):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                functions = _load_cached(builders, folder)
                lacking = {name: build for name, build in builders.items() if name not in functions}
                _compile_all(lacking, command, folder, title)
            functions |= {name: _load(name, folder) for name in lacking}
    except OSError as error:
        raise SetupError(
            f"Cannot keep compiled code in {folder}: {error}. Set COMANIP_CACHE to another folder."
        ) from error
    return functions


@functools.cache
def _load(name: str, folder: Path) -> ca.Function:
    return ca.external((folder / f"{name}.symbol").read_text(), str(folder / f"{name}.so"))


def _load_cached(builders: Builders, folder: Path) -> dict[str, ca.Function]:
    return {name: _load(name, folder) for name in builders if _is_whole(folder / f"{name}.so")}


def _is_whole(library: Path) -> bool:
    """Loading a library that a crash cut short would kill the process, so check it first."""
    try:
        return library.with_suffix(".sha256").read_text() == _digest(library)
    except FileNotFoundError:
        return False


def _digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _compile_all(builders: Builders, command: tuple[str, ...], folder: Path, title: str) -> None:
    if not builders:
        return
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        tqdm(total=len(builders), desc=f"Compiling {title}, once", unit="function") as progress,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        jobs = []
        for name, build in builders.items():
            generator, function = ca.CodeGenerator(name), build()
            generator.add(function)
            (folder / f"{name}.symbol").write_text(function.name())
            source = Path(scratch, f"{name}.c")
            source.write_text(generator.dump())
            is_large = source.stat().st_size > _LARGE_SOURCE
            jobs.append(pool.submit(_compile, source, (*command, *["-O1"] * is_large), folder))
            jobs[-1].add_done_callback(lambda _: progress.update())
        for job in jobs:
            job.result()


def _compile(source: Path, command: tuple[str, ...], folder: Path) -> None:
    library = source.with_suffix(".so")
    arguments = [*command, "-shared", str(source), "-o", str(library), "-lm"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if result.returncode:
        raise SetupError(
            f"`{command[0]}` could not compile the planner: {result.stderr[-400:].strip()} "
            "Set CC to another compiler, or to `false` to run without one."
        )
    digest = _digest(library)
    library.replace(folder / library.name).with_suffix(".sha256").write_text(digest)


@functools.cache
def _source_digest() -> str:
    files = sorted(file for pattern in _SOURCES for file in _PACKAGE.glob(pattern))
    return ca.CasadiMeta.version() + _digest(*files)


@functools.cache
def _describe_target(command: tuple[str, ...]) -> str | None:
    """The compiler's own macros, which name its version and this processor's instructions."""
    try:
        arguments = [*command, "-dM", "-E", "-x", "c", "-"]
        result = subprocess.run(
            arguments, input="#include <math.h>", capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        log.warning(
            "`%s` is not a working C compiler, so the planner runs on CasADi's interpreter, about "
            "ten times slower. Install one (apt install build-essential), or name it in CC.",
            command[0],
        )
        return None
    return "".join(sorted(result.stdout.splitlines()))
