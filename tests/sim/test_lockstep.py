import numpy as np
import pytest
from closed_loop import ClosedLoop
from played import measure_miss, play

from comanip.messages import Phase, Reason, Request, TrueGoal

FIRM = {"sim.person_stiffness": 1500.0}  # Friction stops a softer grip short of the target.
PULLING = {"sync": Phase.ASSISTING, "handover": Phase.LEADING}


@pytest.mark.parametrize("controller", ["crisp", "franka_example", "mayr"])
@pytest.mark.parametrize("task", ["sync", "handover"])
def test_both_tasks_pass_against_each_controller_trial_after_trial(task, controller):
    count = 2 if controller == "crisp" else 1
    values = {"task.name": task, "controller.name": controller, "sim.trials": count}
    trials = play(values | FIRM | {"sim.known_goals": int(task == "sync")})
    assert len(trials) == count
    for trial in trials:
        assert trial.status == "ok"
        assert trial.entered(PULLING[task])
        assert measure_miss(trial) < trial.true_goal.width / 2
        if task == "handover":
            assert trial.release.reason is Reason.TRANSITION
            speed = np.linalg.norm(trial.velocity, axis=1)
            before, after = np.interp(trial.release.stamp + np.array([0, 0.02]), trial.t, speed)
            assert abs(after - before) < 0.05


def test_a_run_repeats_to_the_last_bit():
    first, second = (play({"task.strategy": "adaptive"})[0] for _ in range(2))
    assert np.array_equal(first.position, second.position)


@pytest.mark.parametrize(
    "values",
    [
        {"task.name": "handover", "sim.handover_start": "push"},
        {"task.name": "handover", "sim.known_goals": 3},
        {"task.name": "handover", "task.strategy": "transparent"},
        {"sim.behaviour": "change_of_mind"},
        {"sim.behaviour": "stop_half_way"},
        {"sim.arm_prefix": "left_"},
    ],
    ids=lambda values: " ".join(map(str, values.values())),
)
def test_the_person_gets_to_the_goal(values):
    trial = play(values | FIRM)[0]
    assert measure_miss(trial) < trial.true_goal.width / 2


def test_the_experimenter_never_arms_after_a_fault_but_goes_on_if_someone_does():
    fault = {"state_lost": True, "when": "assisting", "duration": 0.1}
    loop = ClosedLoop({"sim.trials": 2}, fault)
    loop.run()
    assert "stale" in loop.experimenter.status.problem
    loop.run_for(2.0)
    assert loop.phase is Phase.DISARMED
    loop.send(Request.ARM)
    loop.run_until(lambda: loop.experimenter.status.finished)
    assert len(loop.of(TrueGoal)) == 2


def test_without_an_experimenter_the_person_waits_for_each_request():
    loop = ClosedLoop({"sim.experimenter": False, "task.name": "handover"})
    loop.run_for(1.0)
    assert loop.phase is Phase.DISARMED
    loop.arm().run_for(1.0)
    assert loop.phase is Phase.READY
    loop.send(Request.START_HANDOVER)
    loop.run()
    assert loop.experimenter.status.finished
    assert Phase.LEADING in loop.of(Phase)
