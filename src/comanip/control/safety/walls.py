"""The forces that keep a hand from its limits, whoever moves it. Each is worked out by itself."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.control.safety.clearance import Clearance
from comanip.control.safety.workspace import LOOK_AHEAD, Workspace
from comanip.messages import State
from comanip.settings.limits import LimitSettings

BRAKE_ONSET = 0.9  # of the speed limit, so that the brake bites before the limit is passed
BRAKE_DAMPING = 120.0  # N·s/m
JOINT_BRAKE_ONSET = 0.7  # of the speed at which the robot's reflex stops a joint
JOINT_DAMPING = 200.0  # N·s/m
WEAK_COUPLING = 1.0  # rad/m; a joint that the hand's travel turns less can hardly be braked there
STRETCH_RANGE = 0.2  # m from a singular pose; farther off, its distance cannot be told


class Walls:
    """A wall acts on where the hand is about to be, so it brakes first and then pushes back."""

    def __init__(self, limits: LimitSettings, workspace: Workspace) -> None:
        self._limits, self._workspace = limits, workspace
        self._judged: Clearance | None = None
        self._free_travel = self._free_speed = self._free_joint_speed = 0.0

    def compute_brake(self, state: State) -> Array | None:
        """In N, against a hand near the speed limit. None if it does not act."""
        speed = math.hypot(*state.velocity.tolist())
        excess = speed - BRAKE_ONSET * self._limits.max_speed
        return -BRAKE_DAMPING * excess / speed * state.velocity if excess > 0 else None

    def compute_walls(
        self, state: State, clearance: Clearance, travel: Array, armed: bool
    ) -> list[Array]:
        """In N, one for each that acts. Unless `armed` there is no box, and the others only brake.

        `travel` is how far the hand has moved since the `clearance` was found.
        """
        stiffness, forces = self._limits.max_stiffness, []
        if armed and any((way_back := self._workspace.compute_wall_offset(state)).tolist()):
            forces.append(stiffness * way_back)
        if self._is_far_from_margins(state, clearance, travel):
            return forces

        # Only a joint that the hand's travel drives is braked, so every brake takes energy out.
        room = clearance.compute_room(travel)
        speeds = clearance.slopes.dot(state.velocity)
        depths = LOOK_AHEAD * speeds - (room if armed else np.maximum(room, 0.0))
        slope = clearance.slopes[-1]
        steepness = math.hypot(*slope.tolist()) + 1e-9
        if room[-1] < STRETCH_RANGE * steepness:
            depth = depths[-1] / steepness + (self._limits.wall_depth if armed else 0.0)
            if depth > 0:
                forces.append(-stiffness * depth / steepness * slope)

        # A wrist that springs back speeds up the elbow, beyond what the hand's travel explains.
        measured = np.minimum(np.concatenate((state.dq, -state.dq)), 2 * speeds[:-1])
        excess = np.maximum(speeds[:-1], measured) - JOINT_BRAKE_ONSET * clearance.top_speeds
        pushes = np.maximum(stiffness * depths[:-1], JOINT_DAMPING * excess)  # N·rad/m
        if max(pushes.tolist()) > 0:
            for index in np.flatnonzero(pushes > 0):
                slope = clearance.slopes[index]
                forces.append(-pushes[index] / (slope.dot(slope) + WEAK_COUPLING**2) * slope)
        return forces

    def _is_far_from_margins(self, state: State, clearance: Clearance, travel: Array) -> bool:
        """Whether no joint's wall or brake can act, in whichever direction the hand moves."""
        if clearance is not self._judged:
            steepness = np.sqrt((clearance.slopes**2).sum(axis=1)) + 1e-9
            distances, onsets = clearance.room / steepness, JOINT_BRAKE_ONSET * clearance.top_speeds
            distances[-1] -= self._limits.wall_depth
            self._judged, self._free_travel = clearance, min(distances.tolist())
            self._free_speed = min((onsets / steepness[:-1]).tolist())
            self._free_joint_speed = min(onsets.tolist())
        speed = math.hypot(*state.velocity.tolist())
        return (
            speed < self._free_speed
            and math.hypot(*travel.tolist()) + LOOK_AHEAD * speed < self._free_travel
            and max(map(abs, state.dq.tolist())) < self._free_joint_speed
        )
