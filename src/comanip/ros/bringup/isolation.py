"""A ROS domain of one's own on this machine, from which no real robot can be reached."""

import contextlib
import os
import socket
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import filelock

from comanip.errors import SetupError
from comanip.ros.runtime.transport import make_room_in_cyclone

# Labs count up from 0. Above 101 the ports of DDS meet those that Linux hands out at random.
DOMAINS = range(101, 59, -1)
# These keep to this machine when told to. Zenoh does not: its router may be linked to a robot's.
CONFINABLE = ("fastrtps", "cyclonedds")
FAST_DDS = "rmw_fastrtps_cpp"  # Every installation of ROS has it.
# Each of these can name another machine, whatever the discovery range says.
ROUTES_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "CYCLONEDDS_URI",
    "ZENOH_SESSION_CONFIG_URI",
    "ZENOH_CONFIG_OVERRIDE",
    "GZ_RELAY",
)


@contextlib.contextmanager
def private_domain() -> Iterator[dict[str, str]]:
    """Hold a domain that nothing here uses, and give the whole environment for its processes."""
    for domain in DOMAINS:
        if str(domain) == os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0"):
            continue
        lock = filelock.FileLock(Path(tempfile.gettempdir()) / f"comanip-domain-{domain}.lock")
        try:
            lock.acquire(blocking=False)
        except (filelock.Timeout, PermissionError):
            continue
        try:
            if not _in_use(domain):
                yield _confine(os.environ, domain)
                return
        finally:
            lock.release()
    raise SetupError(
        f"Every ROS domain from {DOMAINS[-1]} to {DOMAINS[0]} is in use here: end another run."
    )


def _in_use(domain: int) -> bool:
    """Whether a process on this machine holds one of the domain's 250 DDS ports."""
    first = 7400 + 250 * domain
    for port in range(first, first + 250):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            try:
                probe.bind(("", port))
            except OSError:
                return True
    return False


def _confine(environment: Mapping[str, str], domain: int) -> dict[str, str]:
    confined = {name: value for name, value in environment.items() if name not in ROUTES_OUT}
    confined |= {
        "ROS_DOMAIN_ID": str(domain),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "SKIP_DEFAULT_XML": "1",  # Fast DDS would read a profile from the working folder.
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"comanip-{domain}",
    }
    if environment.get("ROS_DISTRO") == "humble":
        confined["ROS_LOCALHOST_ONLY"] = "1"
    middleware = environment.get("RMW_IMPLEMENTATION") or FAST_DDS
    if not any(name in middleware for name in CONFINABLE):
        confined["RMW_IMPLEMENTATION"] = FAST_DDS
    return confined | make_room_in_cyclone(confined)


def list_way_in(confined: Mapping[str, str]) -> dict[str, str]:
    """What another shell must set to join a private domain."""
    names = ("ROS_DOMAIN_ID", "ROS_LOCALHOST_ONLY", "RMW_IMPLEMENTATION")
    return {name: confined[name] for name in names if confined.get(name) != os.environ.get(name)}
