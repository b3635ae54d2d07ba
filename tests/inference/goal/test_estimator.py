"""A lab's own estimator, whose answers move a robot."""

import numpy as np
import pytest

from comanip import Estimator, GoalEstimate, known_goals_prior, load_config, load_profile
from comanip.errors import ConfigError, InputError
from comanip.inference.goal.posterior import make_estimator
from comanip.settings.inference import InferenceSettings

SOUND = {"position": [0.3, 0, 0], "covariance": np.zeros((3, 3)), "probabilities": [1, 0]}


class Given(Estimator):
    answer = None

    def estimate(self, t, positions, onset_stamp, prior=None, force=None):
        positions[:] = np.nan
        return Given.answer()


def ask(monkeypatch, answer):
    monkeypatch.setattr(Given, "answer", answer)
    settings, path = InferenceSettings(method=f"{__name__}:Given"), np.zeros((2, 3))
    prior = known_goals_prior([[0.3, 0, 0]], [0.02], settings)
    found = make_estimator(load_profile(), settings).estimate([0, 0.2], path, 0.0, prior)
    assert not path.any()
    return found


def test_plain_lists_and_certainty_become_a_usable_estimate(monkeypatch):
    found = ask(monkeypatch, lambda: GoalEstimate(**SOUND))
    assert found.position.tolist() == [0.3, 0, 0] and found.probabilities.argmax() == 0
    assert np.linalg.eigvalsh(found.covariance).min() > 0


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: None, "must return a GoalEstimate"),
        (lambda: GoalEstimate(**SOUND | {"position": [np.nan, 0, 0]}), "position holds nan"),
        (lambda: GoalEstimate(**SOUND | {"covariance": -np.eye(3)}), "negative variance"),
        (lambda: GoalEstimate(**SOUND | {"probabilities": [1]}), "must be 2 numbers"),
        (lambda: GoalEstimate(**SOUND | {"probabilities": [1, 1]}), "sum to 1"),
        (lambda: GoalEstimate(**SOUND | {"pace": 0}), "pace is 0"),
    ],
)
def test_a_failure_or_a_senseless_answer_names_the_estimator(monkeypatch, answer, cause):
    with pytest.raises(InputError, match=f"Given failed: .*{cause}"):
        ask(monkeypatch, answer)


@pytest.mark.parametrize(
    ("name", "cause"), [("nowhere:Gaze", "PYTHONPATH"), ("math:pi", "no subclass"), ("x", "method")]
)
def test_a_name_that_is_no_estimator_is_refused(name, cause):
    with pytest.raises(ConfigError, match=cause):
        make_estimator(load_profile(), load_config(overrides={"inference.method": name}).inference)
