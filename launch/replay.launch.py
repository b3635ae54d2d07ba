"""A bag through the live nodes, on simulated time, out of any real robot's reach."""

from pathlib import Path

from launch.actions import LogInfo

from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags.bag import open_bag
from comanip.config import Config
from comanip.ros.bringup import launching
from comanip.ros.bringup.system import describe_replay
from comanip.ros.runtime.options import read_options
from comanip.ros.simulation.playback import Playback
from launch import LaunchContext, LaunchDescription


def build(context: LaunchContext, _: Config) -> list:
    given = context.launch_configurations
    path, changes = Path(given["bag"]).expanduser(), launching.read_changes(context)
    scratch, keep_scratch = launching.make_scratch()
    with open_bag(path) as bag:
        playback = Playback(bag, ReplayOptions(changes, given["topic"] or None))
    config = playback.write_config(scratch)
    play, _ = read_options(
        {
            "play": str(path),
            "play_topic": given["topic"],
            "play_speed": given["speed"],
            "play_strategies": "task.strategy" not in changes,
        }
    )
    rviz = launching.is_on(context, "rviz")
    viewer = launching.start_viewer(playback.setup.arm) if rviz else []
    nodes = describe_replay(config, play, extra=["markers"])
    return [
        keep_scratch,
        *(LogInfo(msg=note) for note in playback.notes),
        *launching.isolate(),
        *viewer,
        *launching.start_nodes(nodes),
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        launching.argument("bag", None, "A rosbag2 folder or file, or a ROS 1 bag."),
        launching.argument("topic", "", "Its topic of joint states. Default: the fastest."),
        launching.argument("speed", "1", "Seconds of the bag per second, up to 2."),
        launching.switch("rviz", False, "Open RViz."),
    ]
    return launching.describe_launch(build, arguments)
