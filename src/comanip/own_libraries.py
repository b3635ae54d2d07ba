"""Using the Pinocchio and the numpy that pip installed for us, whatever else is on the paths.

franka_ros2 brings apt's Pinocchio, which is built for numpy 1, and a sourced ROS puts it first on
PYTHONPATH and LD_LIBRARY_PATH. Any mix of that with pip's crashes. Only this process is affected:
the controllers need apt's, so the environment stays as it is.
"""

import site
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

PINOCCHIO_MODULES = ("pinocchio", "eigenpy", "coal", "hppfcl")
# The wheels ask for these without a version. Each needs only those before it.
PINOCCHIO_LIBRARIES = (
    "eigenpy",
    "coal",
    "pinocchio_default",
    "pinocchio_collision",
    "pinocchio_parsers",
)
LIBRARIES = Path("cmeel.prefix", "lib")
MODULES = LIBRARIES / f"python{sys.version_info.major}.{sys.version_info.minor}" / "site-packages"


class OwnLibraries:
    """An import hook that looks for these modules in pip's folder alone."""

    def __init__(self, packages: Path) -> None:
        self._packages = packages

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name == "numpy":
            return PathFinder.find_spec(name, [str(self._packages)])
        if name not in PINOCCHIO_MODULES:
            return None
        import ctypes

        # The linker searches LD_LIBRARY_PATH only for a name that it has not loaded yet.
        for library in PINOCCHIO_LIBRARIES:
            for file in (self._packages / LIBRARIES).glob(f"lib{library}.so"):
                ctypes.CDLL(str(file))
        return PathFinder.find_spec(name, [str(self._packages / MODULES)])


def prefer_own_libraries() -> None:
    """Does nothing where Pinocchio did not come from pip, or another one is loaded already."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    for folder in (Path(entry) for entry in sys.path if entry in installed):
        if (folder / MODULES / "pinocchio").is_dir() and "pinocchio" not in sys.modules:
            sys.meta_path.insert(0, OwnLibraries(folder))
            return
