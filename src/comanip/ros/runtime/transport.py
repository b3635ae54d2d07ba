"""What our processes ask of the middleware.

Fast DDS must use UDP: in its shared memory, a node that stalls can stay deaf.
"""

from collections.abc import Mapping
from pathlib import Path

LOOPBACK_PROFILE = Path(__file__).with_name("loopback.xml")
# Linux's usual buffer holds 30 ms of our streams, and a node that is held up for longer would lose
# messages. net.core.rmem_max bounds it. Humble's Fast DDS takes no such option.
BUFFER = "sockets_size=4MB"
# With any of these the user has chosen how Fast DDS connects, and that stands.
USERS_OWN = (
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
)
# Without multicast, Humble's Cyclone has ports for 10 processes on a machine, and we are more.
CYCLONE_ROOM = (
    "<CycloneDDS><Domain><Discovery><MaxAutoParticipantIndex>60</MaxAutoParticipantIndex>"
    "</Discovery></Domain></CycloneDDS>"
)


def make_room_in_cyclone(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables to add. Cyclone reads a list of settings, and the user's come after ours."""
    theirs = environment.get("CYCLONEDDS_URI", "")
    if "cyclonedds" not in environment.get("RMW_IMPLEMENTATION", "") or CYCLONE_ROOM in theirs:
        return {}
    return {"CYCLONEDDS_URI": f"{CYCLONE_ROOM},{theirs}".rstrip(",")}


def ask_for_udp(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables to add to this environment, before rclpy starts."""
    from rclpy.utilities import get_rmw_implementation_identifier

    udp = "UDPv4" if environment.get("ROS_DISTRO") == "humble" else f"UDPv4?{BUFFER}"
    added = (
        {} if "FASTDDS_BUILTIN_TRANSPORTS" in environment else {"FASTDDS_BUILTIN_TRANSPORTS": udp}
    )
    is_local = (
        environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
        or environment.get("ROS_LOCALHOST_ONLY") == "1"
    )
    is_ours_to_choose = not any(environment.get(name) for name in USERS_OWN)
    if is_local and is_ours_to_choose and "fastrtps" in get_rmw_implementation_identifier():
        # ROS keeps to this machine by adding shared memory, so our profile keeps to it instead.
        # Without the file nothing would: its absence must raise.
        added = {
            "FASTRTPS_DEFAULT_PROFILES_FILE": str(LOOPBACK_PROFILE.resolve(strict=True)),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
            "ROS_LOCALHOST_ONLY": "",
        }
    return added | make_room_in_cyclone(environment)
