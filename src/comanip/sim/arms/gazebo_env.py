"""Finding an installation of Gazebo Harmonic that has its Python bindings."""

import os
import sys
from pathlib import Path

from comanip.errors import SetupError

VARIABLE = "COMANIP_GAZEBO"
CHECKOUT = Path(__file__).resolve().parents[4]
ADVICE = (
    "In a checkout, `make gazebo-env` installs it from conda-forge (3 GB). Elsewhere, make a conda "
    "environment with gz-sim8-python and gz-math7-python, and set "
    f"{VARIABLE} to its folder; or install python3-gz-sim8 from Gazebo's own apt repository."
)


def find_gazebo() -> Path:
    """The prefix whose `bin/python3` can import Gazebo. It need not be ours."""
    if named := os.environ.get(VARIABLE):
        if not _has_bindings(prefix := Path(named).expanduser().resolve()):
            raise SetupError(f"{VARIABLE} is {named}, which holds no Gazebo Harmonic. {ADVICE}")
        return prefix
    for prefix in (CHECKOUT / ".gazebo", Path(sys.prefix), Path("/usr")):
        if _has_bindings(prefix):
            return prefix
    raise SetupError(f"Gazebo Harmonic is not installed. {ADVICE}")


def make_environment(prefix: Path) -> dict[str, str]:
    """For Gazebo's processes: without our own libraries, and confined to this machine."""
    # A sourced ROS, or its wheels, would put other builds of the same libraries first.
    foreign = ("PYTHON", "LD_LIBRARY_PATH", "GZ_", "QT_", "QML")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(foreign)}
    environment |= {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"comanip-{os.getpid()}",
    }
    if (prefix / "conda-meta").is_dir():  # what activating the environment would do
        environment["OGRE2_RESOURCE_PATH"] = str(prefix / "lib" / "OGRE-Next")
    return environment


def _has_bindings(prefix: Path) -> bool:
    return any(prefix.glob("lib/python3*/*-packages/gz/sim8*"))
