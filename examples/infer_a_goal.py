"""Watch a reach begin, and say which of three known goals it is heading for."""

import numpy as np

from comanip import Config, GoalEstimator, known_goals_prior

config = Config()
estimator = GoalEstimator(config.load_profile(), config.inference)
goals = {"shelf": [0.25, 0.0, 0.0], "tray": [0.18, 0.18, 0.0], "bin": [0.0, 0.25, 0.0]}
prior = known_goals_prior(list(goals.values()), [0.02] * 3, config.inference)

# A smooth reach to the tray, over 0.9 s and sampled at 100 Hz.
t = np.arange(0.0, 0.9, 0.01)
path = np.outer((1 - np.cos(np.pi * t / 0.9)) / 2, goals["tray"])

for seen in (15, 25, 45):
    estimate = estimator.estimate(t[:seen], path[:seen], onset_stamp=0.03, prior=prior)
    chances = zip([*goals, "none of them"], estimate.probabilities, strict=True)
    print(f"After {t[seen - 1]:.2f} s:", ", ".join(f"{name} {p:.0%}" for name, p in chances))
