import math

import numpy as np
import optuna
import pytest
from optuna.trial import TrialState

from centrolab.search.swarm_sampler import SwarmSampler


def mixed_loss(trial):
    kind = trial.suggest_categorical("kind", ["flat", None, "curved"])
    loss = math.log10(trial.suggest_float("rate", 1e-5, 10, log=True) / 0.01) ** 2
    loss += abs(trial.suggest_int("depth", 2, 40, step=2) - 30) / 10
    loss += abs(math.log(trial.suggest_int("leaves", 1, 1000, log=True) / 50))
    loss += trial.suggest_float("share", 0.1, 0.7, step=0.1) * trial.suggest_int("fixed", 1, 1)
    return loss + (trial.suggest_float("bend", -1, 1) ** 2 if kind == "curved" else 1.5)


def run(sampler, objective=mixed_loss, trials=40, direction="minimize", **options):
    study = optuna.create_study(sampler=sampler, direction=direction)
    study.optimize(objective, n_trials=trials, **options)
    return study


def points(study):
    return [trial.params for trial in study.trials]


@pytest.mark.parametrize("trials", [30, 100])
def test_beats_random_search_with_four_trials_running_and_a_new_sampler_each_time(trials):
    def best(sampler, seed):
        study, running = optuna.create_study(), []
        for number in range(trials):
            if len(running) == 4:
                study.tell(*running.pop(0))
            study.sampler = sampler(seed=1000 * seed + number)
            trial = study.ask()
            running.append((trial, mixed_loss(trial)))
        return study.best_value

    swarm, random = (
        np.mean([best(sampler, seed) for seed in range(10)])
        for sampler in (SwarmSampler, optuna.samplers.RandomSampler)
    )
    assert swarm < 0.85 * random


def test_values_keep_their_type_range_and_grid():
    for params in points(run(SwarmSampler(seed=0, inertia=2, c2=4), trials=150)):
        assert params["depth"] in range(2, 41, 2)
        assert type(params["leaves"]) is int
        assert 1 <= params["leaves"] <= 1000
        assert 1e-5 <= params["rate"] <= 10
        assert round(params["share"] * 10, 9) in range(1, 8)
        assert ("bend" in params) == (params["kind"] == "curved")


def test_maximising_mirrors_minimising():
    mirrored = run(SwarmSampler(seed=1), lambda trial: -mixed_loss(trial), direction="maximize")
    assert points(mirrored) == points(run(SwarmSampler(seed=1)))
    assert points(mirrored) != points(run(SwarmSampler(seed=2)))


def test_a_rebuilt_study_goes_on_as_if_it_had_never_stopped():
    whole = run(SwarmSampler(seed=3))
    resumed = optuna.create_study(sampler=SwarmSampler(seed=3))
    for trial in whole.trials[:17]:
        resumed.add_trial(
            optuna.trial.create_trial(
                params=trial.params, distributions=trial.distributions, value=trial.value
            )
        )
    resumed.optimize(mixed_loss, n_trials=23)
    assert points(resumed) == points(whole)


@pytest.mark.parametrize("state", [TrialState.FAIL, TrialState.PRUNED])
def test_trials_without_a_value_do_not_stop_the_swarm(state):
    study = optuna.create_study(sampler=SwarmSampler(seed=0))
    for number in range(80):
        trial = study.ask()
        x = trial.suggest_float("x", 0, 1)
        if number < 12 or x > 0.6:
            study.tell(trial, state=state)
        else:
            study.tell(trial, (x - 0.4) ** 2)
    assert study.best_params["x"] == pytest.approx(0.4, abs=0.01)


def test_an_enqueued_trial_leads_the_swarm():
    study = optuna.create_study(sampler=SwarmSampler(seed=0))
    study.enqueue_trial({"x": 0.9})
    study.optimize(lambda trial: float(trial.suggest_float("x", 0, 1) != 0.9), n_trials=40)
    assert np.median([params["x"] for params in points(study)[20:]]) > 0.7


def test_a_small_grid_is_covered_with_few_repeats():
    def loss(trial):
        return trial.suggest_int("a", 1, 6) + trial.suggest_categorical("b", [0, 1, 2, 3])

    study = run(SwarmSampler(seed=0), loss, trials=20)
    assert len({tuple(params.values()) for params in points(study)}) >= 19


def test_a_range_may_depend_on_another_parameter():
    def loss(trial):
        high = trial.suggest_int("high", 1, 9)
        return -trial.suggest_int("low", 0, high)

    study = run(SwarmSampler(seed=0), loss, trials=60)
    assert all(params["low"] <= params["high"] for params in points(study))
    assert study.best_value <= -8


def test_threads_share_one_sampler():
    study = run(SwarmSampler(seed=0), trials=60, n_jobs=3)
    assert {trial.state for trial in study.trials} == {TrialState.COMPLETE}
    assert len({params["rate"] for params in points(study)}) == 60


def test_several_objectives_are_refused():
    study = optuna.create_study(sampler=SwarmSampler(), directions=["minimize"] * 2)
    with pytest.raises(ValueError, match="one objective"):
        study.ask().suggest_float("x", 0, 1)
