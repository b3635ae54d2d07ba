import psutil
import pytest
from live import live

from comanip import messages as m
from comanip.config import Config
from comanip.ros.bringup.system import describe_nodes
from comanip.ros.runtime.options import NodeOptions
from comanip.ros.runtime.transport import ask_for_udp

pytestmark = pytest.mark.skipif(
    "fastrtps" not in pytest.importorskip("rclpy").get_rmw_implementation_identifier(),
    reason="the other middlewares choose for themselves",
)
LOCAL = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def test_a_simulations_node_has_no_shared_memory_and_listens_on_the_loopback_alone(tmp_path):
    specs = describe_nodes(Config(), NodeOptions(), sim_time=False)
    planner = [spec for spec in specs if spec.name == "trajectory_planner"]
    with live(tmp_path, specs=planner, kinds=(m.Heartbeat,)) as system:
        system.wait(lambda: system.heard)
        node = psutil.Process(system.processes["trajectory_planner"].pid)
        assert not [part.path for part in node.memory_maps() if "/dev/shm/fast" in part.path]
        assert {socket.laddr.ip for socket in node.net_connections("inet")} == {"127.0.0.1"}


def test_beside_a_robot_the_reach_of_discovery_stays_as_it_is():
    assert ask_for_udp({}) == {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4?sockets_size=4MB"}


@pytest.mark.parametrize("name", ["ROS_STATIC_PEERS", "FASTRTPS_DEFAULT_PROFILES_FILE"])
def test_a_users_own_peers_or_profile_stand(name):
    assert ask_for_udp(LOCAL | {name: "theirs"}).keys() == {"FASTDDS_BUILTIN_TRANSPORTS"}
