import signal
import subprocess
import sys

from live import live

from comanip.messages import Phase, Reason, Release


def heed_ctrl_c():
    """As at a terminal. Tests that run in the background inherit its being ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_ctrl_c_stops_the_arm_and_writes_nothing(tmp_path):
    out = tmp_path / "result" / "arm.yaml"
    out.parent.mkdir()
    command = [sys.executable, "-m", "comanip", "calibrate", "--out", str(out)]
    with live(tmp_path, {"sim.trials": 0}) as system:
        system.arm()
        with subprocess.Popen(command, env=system.environment, preexec_fn=heed_ctrl_c) as process:
            system.wait_for(Phase.CALIBRATING)
            system.limit_time(system.node.now() + 2)  # so that the motion cannot end by itself
            process.send_signal(signal.SIGINT)
            system.wait(lambda: system.of(Release) and process.poll() is not None)
    assert system.of(Release)[-1].reason is Reason.OPERATOR and not list(out.parent.iterdir())
