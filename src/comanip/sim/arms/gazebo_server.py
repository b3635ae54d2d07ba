"""Gazebo's server, stepped from another process. It runs under Gazebo's own Python, as a script.

Each step is one request on a pipe: the joints' torques, then the goal's position. The answer is
the joints' positions, then their speeds. All are doubles. When the pipe closes, the server ends.
"""

import json
import os
import signal
import struct
import subprocess
import sys
from typing import Any


class SteppedServer:
    def __init__(self, setup: dict[str, Any]) -> None:
        self._setup = setup
        self._request = struct.Struct(f"{len(setup['joints']) + 3}d")
        self._answer = struct.Struct(f"{2 * len(setup['joints'])}d")
        self._joints: list[Any] = []
        self._goal: list[float] = []

    def run(self) -> None:
        # sim8 names the types of these two without importing them.
        import gz.common5
        import gz.math7
        import gz.sim8

        self._gz = gz
        fixture = gz.sim8.TestFixture(self._setup["world"])
        fixture.on_pre_update(self._before_step)
        fixture.finalize()
        if self._setup["view"]:
            subprocess.Popen(["gz", "sim", "-g", "--gui-config", self._setup["window"]])
        fixture.server().run(True, 0, False)

    def _before_step(self, _: Any, entities: Any) -> None:
        if not self._joints:
            self._prepare(entities)
            return
        positions = [joint.position(entities)[0] for joint in self._joints]
        speeds = [joint.velocity(entities)[0] for joint in self._joints]
        try:
            os.write(self._setup["answers"], self._answer.pack(*positions, *speeds))
            *torques, x, y, z = self._request.unpack(os.read(0, self._request.size))
        except (OSError, struct.error):
            os.killpg(0, signal.SIGKILL)  # our own group: this server and its window
        for joint, torque in zip(self._joints, torques, strict=True):
            joint.set_force(entities, [torque])
        if [x, y, z] != self._goal:
            self._goal = [x, y, z]
            self._marker.set_world_pose_cmd(entities, self._gz.math7.Pose3d(x, y, z, 0, 0, 0))

    def _prepare(self, entities: Any) -> None:
        """Put the arm in its start pose, and keep it there for this first step."""
        sim = self._gz.sim8
        world = sim.World(sim.world_entity(entities))
        arm, self._marker = (sim.Model(world.model_by_name(entities, n)) for n in ("arm", "goal"))
        for name, (position, torque) in self._setup["joints"].items():
            joint = sim.Joint(arm.joint_by_name(entities, name))
            if not joint.valid(entities):
                print(f"Gazebo's model has no joint {name}.", file=sys.stderr, flush=True)
                os.killpg(0, signal.SIGKILL)
            joint.enable_position_check(entities, True)
            joint.enable_velocity_check(entities, True)
            joint.reset_position(entities, [position])
            joint.set_force(entities, [torque])
            self._joints.append(joint)


if __name__ == "__main__":
    SteppedServer(json.loads(sys.argv[1])).run()
