"""Nothing that is published on a topic which a node reads may end that node."""

import contextlib
import struct
from types import SimpleNamespace

import numpy as np
from live import live
from nonsense import ARM, make_example, spoil
from rosbags.typesys import Stores, get_typestore

from comanip import messages as m
from comanip.config import Config
from comanip.messages.encoding import Encoder
from comanip.messages.state import compute_state
from comanip.messages.topics import NUMBERS, RUN_TOPIC, STRING, TOPICS, WRENCH, Delivery
from comanip.ros.bringup.system import describe_simulation
from comanip.ros.hardware.controller_link import POSE
from comanip.ros.runtime.diagnostics import CHECKS
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.sim.status import DISTURB_TOPIC, STATUS_TOPIC

ROUNDS = 15
# Nonsense would keep a simulation waiting for answers that never come.
CONFIG = Config().with_values({"sim.trials": 0, "sim.patience": 0.0})
ENCODER = Encoder(ARM)


def list_examples():
    """A sound message for each topic, by its name and type."""
    state, controller = compute_state(ARM, 1.0, ARM.ready, np.zeros(7)), CONFIG.controller
    status = SimpleNamespace(level=0, name="comanip: frames", message="", hardware_id="", values=[])
    pose = SimpleNamespace(header=ENCODER.header(1.0), pose=ENCODER.pose(state.position))
    checks = SimpleNamespace(header=ENCODER.header(1.0), status=[status])
    return {
        **{
            (topic.name, topic.ros_type): topic.encode(ENCODER, make_example(kind, state))
            for kind, topic in TOPICS.items()
        },
        (controller.pose_topic, POSE): pose,
        (controller.stiffness_topic, NUMBERS): ENCODER.numbers(np.ones(6)),
        (controller.support_topic, WRENCH): ENCODER.wrench_stamped(1.0, np.ones(3), np.ones(3)),
        (CHECKS, "diagnostic_msgs/msg/DiagnosticArray"): checks,
        ("/clock", "rosgraph_msgs/msg/Clock"): SimpleNamespace(clock=ENCODER.time(1.0)),
        (DISTURB_TOPIC, STRING): ENCODER.text('{"wrench_bias": [0, 0, 1], "after": 0}'),
        (STATUS_TOPIC, STRING): ENCODER.text('{"played": 0, "trials": 0, "finished": true}'),
        (RUN_TOPIC, STRING): ENCODER.text("{}"),
    }


def test_every_node_outlives_nonsense_on_every_topic(tmp_path):
    types, random = get_typestore(Stores.ROS2_JAZZY), np.random.default_rng(0)
    specs = describe_simulation(CONFIG, str(tmp_path / "bag"), extra=("experiment", "markers"))
    with live(tmp_path, specs=specs, kinds=(m.Heartbeat, m.State)) as system:
        beating = {m.Heartbeat(name) for name in system.processes} - {
            m.Heartbeat("simulator"),
            m.Heartbeat("state_estimator"),
        }

        def wait_for_all():
            system.heard.clear()
            system.wait(lambda: system.of(m.State) and beating <= set(system.of(m.Heartbeat)))

        wait_for_all()
        examples = list_examples()
        publishers = {
            (name, kind): system.node.create_publisher(ros_class(kind), name, qos(Delivery.LATCHED))
            for name, kind in examples
        }
        system.wait(lambda: all(one.get_subscription_count() for one in publishers.values()))
        for _ in range(ROUNDS):
            for (name, kind), example in examples.items():
                # Not every integer fits every field.
                with contextlib.suppress(struct.error, OverflowError, AttributeError):
                    raw = bytes(types.serialize_cdr(spoil(example, random), kind))
                    publishers[name, kind].publish(raw)
            system.pause(0.02)
        wait_for_all()
        wait_for_all()
        system.run.nodes.check()
        assert "cannot be used" in system.run.nodes.log("authority")
        assert not [name for name in system.processes if "Traceback" in system.run.nodes.log(name)]
