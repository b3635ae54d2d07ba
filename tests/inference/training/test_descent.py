import numpy as np
import pytest
from made_reaches import make_operator

from comanip.inference.goal.network import OUTPUTS, load_network
from comanip.inference.training.descent import compute_loss, train_network
from comanip.inference.training.examples import Examples, make_up_examples, vary_recordings


@pytest.fixture(scope="module")
def examples():
    random = np.random.default_rng(0)
    return Examples.join(
        [make_up_examples(1, random), vary_recordings(make_operator(5), 1, random)]
    )


def test_the_slopes_are_those_of_the_loss(examples):
    random = np.random.default_rng(1)
    truth = examples.select(random.integers(len(examples.features), size=20))
    outputs = random.normal(0, 0.7, (20, OUTPUTS))
    _, slopes = compute_loss(outputs, truth)
    for step in random.normal(0, 1e-6, (10, *outputs.shape)):
        change = compute_loss(outputs + step, truth)[0] - compute_loss(outputs - step, truth)[0]
        assert change == pytest.approx(2 * (slopes * step).sum() / 20, rel=1e-3)


def test_training_learns_and_the_shipped_network_reads_todays_features(examples, tmp_path):
    losses = []
    train_network(examples, 60, np.random.default_rng(0), losses.append).save(tmp_path / "n.npz")
    brief, shipped = (
        compute_loss(network.run(examples.features)[-1], examples)[0]
        for network in (load_network(tmp_path / "n.npz"), load_network())
    )
    assert shipped < brief < losses[0] - 1
