"""A goal estimator of your own, tried beside the posterior on made-up reaches.

With this folder on PYTHONPATH it is `write_an_estimator:SameAgain`: give that to
`comanip infer --method`, or as `inference.method` to a launch file, a study or a replay.
"""

import numpy as np

from comanip import Config, Estimator, GoalEstimate, GoalEstimator


class SameAgain(Estimator):
    """Straight ahead, and as far as this operator's last reach went."""

    def __init__(self, profile, settings):
        super().__init__(profile, settings)
        self.distance = 0.25

    def estimate(self, t, positions, onset_stamp, prior=None, force=None):
        way = positions[-1] - positions[0]
        goal = positions[0] + self.distance * way / np.linalg.norm(way)
        return GoalEstimate(position=goal, covariance=0.03**2 * np.eye(3))

    def learn(self, t, positions, onset_stamp, force=None):
        self.distance = np.linalg.norm(positions[-1] - positions[0])


if __name__ == "__main__":
    config = Config()
    t = np.arange(0.0, 1.0, 0.01)
    for kind in (GoalEstimator, SameAgain):
        estimator, errors = kind(config.load_profile(), config.inference), []
        for yaw in range(5):
            goal = 0.4 * np.array([np.cos(yaw), np.sin(yaw), 0.0])
            path = np.outer((1 - np.cos(np.pi * t)) / 2, goal)
            found = estimator.estimate(t[:25], path[:25], onset_stamp=0.05)
            errors.append(f"{100 * np.linalg.norm(found.position - goal):.1f}")
            estimator.learn(t, path, onset_stamp=0.05)
        print(f"{kind.__name__}: {', '.join(errors)} cm off")
