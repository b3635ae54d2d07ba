"""Builds the stand-in for franka_msgs once, for tests that need Franka's services."""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import filelock
import platformdirs
import pytest

SOURCE = Path(__file__).parent / "stand_ins" / "franka_msgs"


def provide_franka_msgs(monkeypatch):
    """Make `franka_msgs` importable in this process and in those that it starts."""
    installed = importlib.util.find_spec("franka_msgs")
    if installed and "comanip" not in installed.origin:
        return
    prefix = _build()
    packages = next(prefix.rglob("*-packages"))
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(prefix / "lib"), prepend=os.pathsep)
    # This process has read LD_LIBRARY_PATH already, but finds by name what it has loaded.
    for library in (prefix / "lib").glob("*typesupport*.so"):
        ctypes.CDLL(str(library))


def _build():
    if not (shutil.which("cmake") and shutil.which("c++")):
        pytest.skip("building the stand-in for franka_msgs needs cmake and a C++ compiler")
    files = sorted(path for path in SOURCE.rglob("*") if path.is_file())
    digest = hashlib.sha256(b"".join([sys.prefix.encode(), *map(Path.read_bytes, files)]))
    folder = platformdirs.user_cache_path("comanip") / f"franka_msgs-{digest.hexdigest()[:12]}"
    prefix, build = folder / "install", folder / "build"
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder / "lock"):
        if not (folder / "done").exists():
            ros = os.environ.get("AMENT_PREFIX_PATH") or sys.prefix
            environment = os.environ | {"AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros}
            settings = {
                "CMAKE_INSTALL_PREFIX": prefix,
                "CMAKE_INSTALL_RPATH": prefix / "lib",
                "Python3_EXECUTABLE": sys.executable,
                "BUILD_TESTING": "OFF",
            }
            for arguments in (
                ["-S", SOURCE, "-B", build, *(f"-D{k}={v}" for k, v in settings.items())],
                ["--build", build, "--parallel", "2"],
                ["--install", build],
            ):
                subprocess.run(["cmake", *arguments], env=environment, check=True)
            shutil.rmtree(build)
            (folder / "done").touch()
    return prefix


if __name__ == "__main__":
    print(_build())
