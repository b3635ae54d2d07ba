"""A pose to start from, for an arm that we know only by its description."""

import numpy as np
import pinocchio as pin

from comanip.arrays import Array

DRAWS = 300
WIDEST_BEND = 2.0  # rad from the middle of a joint's range
RANGE_SHARE = 0.7  # of the way to each end
LEVER = 0.3  # m, at which a turn of the hand counts like a shift
GOOD_ENOUGH = 0.3  # of the best pose's freedom


def find_bent_pose(model: pin.Model, tip_id: int) -> Array:
    """The middle of each range, unless the arm is stretched or folded there, as a UR is."""
    middle = (model.lowerPositionLimit + model.upperPositionLimit) / 2
    bends = np.minimum(RANGE_SHARE * (model.upperPositionLimit - middle), WIDEST_BEND)
    bends[0] = 0.0  # The first joint only carries the rest around.
    poses = [middle, *(middle + bends * np.random.default_rng(0).uniform(-1, 1, (DRAWS, model.nv)))]
    data, base_height = model.createData(), model.jointPlacements[1].translation[2]
    freedoms, is_above = [], []
    for q in poses:
        jacobian = pin.computeFrameJacobian(model, data, q, tip_id, pin.LOCAL_WORLD_ALIGNED)
        task = (jacobian.reshape(6, -1).T * np.repeat([1, LEVER], 3))[:, : 6 if len(q) >= 6 else 3]
        freedoms.append(np.linalg.svd(task, compute_uv=False))
        is_above.append(data.oMf[tip_id].translation[2] >= base_height)
    # A planar arm lacks one direction in every pose.
    least = np.array(freedoms)[:, np.max(freedoms, axis=0) > 1e-6].min(axis=1, initial=np.inf)
    if least[0] >= GOOD_ENOUGH * least.max():
        return middle
    return poses[int(np.argmax(least * np.where(is_above, 1.0, GOOD_ENOUGH)))]
