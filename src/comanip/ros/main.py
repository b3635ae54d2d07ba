"""Running one node as a process."""

import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from comanip.errors import ComanipError
from comanip.ros.runtime.transport import ask_for_udp

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
LONGEST_TEARDOWN = 5  # s


def node_class(name: str) -> Any:
    """The node `some_name` is the class `SomeNameNode` in the module `nodes.some_name`."""
    module = importlib.import_module(f"comanip.ros.nodes.{name}")
    return getattr(module, name.title().replace("_", "") + "Node")


def run_node(name: str, arguments: Sequence[str]) -> int:
    """Run a node with its ROS arguments until a signal stops it. Returns the exit status."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    # Our matrices are small, and a pool of threads would only spin.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    gc.disable()  # Start-up makes many objects, and next to no garbage.
    try:
        import rclpy
        from rclpy.signals import SignalHandlerOptions

        from comanip.ros.runtime.pulse import pulse

        os.environ.update(ask_for_udp(os.environ))
        # rclpy's own handler would close the publishers before the node's last message.
        rclpy.init(args=[name, *arguments], signal_handler_options=SignalHandlerOptions.NO)
        node = node_class(name)(name)
        gc.freeze()  # A full collection over all of those would stall the node for 50 ms.
        gc.enable()
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: setattr(node, "running", False))
        try:
            with pulse(node):
                node.run()
        finally:
            node.running = False
            node.close()
        # A launch repeats Ctrl-C, and an ending Python would no longer handle it.
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        # Fast DDS can spin for ever on a lock that a killed process held in shared memory.
        signal.alarm(LONGEST_TEARDOWN)
        node.destroy_node()
    except KeyboardInterrupt:
        pass
    except (ComanipError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    return 0
