"""The posterior over the goal, and the baselines that it is compared with."""
