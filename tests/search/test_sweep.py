"""Sweeps on a formula in place of a model, with the test playing the workers."""

import math
import random
from dataclasses import replace

import optuna
import pytest

from centrolab.config.schema import TuneOptions
from centrolab.evaluation.jobs import Failure, TrialJob, running_goodness
from centrolab.evaluation.space import Dimension
from centrolab.search.distributions import as_grid
from centrolab.search.proposer import Proposer
from centrolab.search.studies import Study, open_journal
from centrolab.search.sweep import Sweep

SPACE = {
    "x": Dimension(low=-5, high=5),
    "n": Dimension(low=1, high=64, integer=True, log=True),
    "kind": Dimension(choices=[None, "poly", [1, 2]]),
    "degree": Dimension(low=2, high=8, step=2, integer=True, when={"kind": ["poly"]}),
}
DEFAULTS = {"x": 4.0, "n": 1, "kind": None, "degree": 2}
SAMPLERS = ["tpe", "random", "grid", "cmaes", "nsga2", "pso"]


def formula(job):
    height = -((job.params.get("x", 0) - 1) ** 2) - abs(math.log(job.params.get("n", 8) / 8))
    folds = []
    for index in job.folds:
        folds.append({"accuracy": height + index / 10, "fit_seconds": job.params.get("n", 1)})
        if index < len(job.bars) and running_goodness(folds, "accuracy") < job.bars[index]:
            break
    return folds


def sweep(
    storage=None,
    *,
    space=SPACE,
    defaults=DEFAULTS,
    answer=formula,
    workers=1,
    crash_at=None,
    **options,
):
    options = TuneOptions(**options)
    objectives = ["accuracy", *filter(None, [options.second_metric])]
    study = Study(storage or optuna.storages.InMemoryStorage(), "study", space, objectives)
    proposer = Proposer(space, defaults, objectives, options, seed=0)
    search = Sweep(study, proposer, options, TrialJob(0, {}, 0, range(3)), lambda _: None)
    running, order = [], random.Random(workers)
    while not search.finished and len(study.trials) != crash_at:
        while len(running) < workers and (work := search.next_work(workers)):
            running.append(work)
        if running:
            work = running.pop(order.randrange(len(running)))
            work.done(answer(work.job))
    return search


def history(search):
    return [(trial.params, trial.state, trial.folds) for trial in search.study.within(10**6)]


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("prune", [False, True])
def test_neither_workers_nor_a_crash_change_the_trials(sampler, prune, tmp_path):
    options = {"trials": 30, "sampler": sampler, "prune": prune}
    options["space"] = as_grid(SPACE, 4) if sampler == "grid" else SPACE
    expected = history(sweep(**options))
    assert len({str(params) for params, _, _ in expected}) == 30
    assert history(sweep(workers=9, **options)) == expected
    sweep(open_journal(tmp_path / "j.log"), workers=3, crash_at=17, **options)
    assert history(sweep(open_journal(tmp_path / "j.log"), workers=2, **options)) == expected


def test_the_defaults_come_first_and_conditions_hold():
    trials = sweep(trials=40).study.within(40)
    assert trials[0].params == {"x": 4.0, "n": 1, "kind": None}
    assert all(("degree" in t.params) == (t.params["kind"] == "poly") for t in trials)
    assert {str(trial.params["kind"]) for trial in trials} == {"None", "poly", "[1, 2]"}


def test_a_default_that_is_no_number_is_still_tried():
    search = sweep(trials=9, space={"g": Dimension(low=0, high=1)}, defaults={"g": "scale"})
    assert search.best_params() == {"g": "scale"}


def test_a_long_search_converges_and_resumes_alike(tmp_path):
    whole = sweep(trials=260)
    assert whole.best_params()["x"] == pytest.approx(1, abs=0.05)
    sweep(open_journal(tmp_path / "j.log"), trials=230)
    assert history(sweep(open_journal(tmp_path / "j.log"), trials=260)) == history(whole)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_finite_space_is_evaluated_once(sampler):
    space = {"n": Dimension(choices=[2, 4]), "x": Dimension(low=0, high=0.3, step=0.1)}
    assert len(history(sweep(trials=50, space=space, sampler=sampler))) == 8


def test_failures_and_nan_cost_only_their_trial():
    def flaky(job):
        if job.params["x"] < -2:
            return Failure("ValueError: too low")
        return (
            [{"accuracy": math.nan, "fit_seconds": 0}] * 3 if job.params["x"] > 3 else formula(job)
        )

    trials = sweep(trials=30, answer=flaky).study.within(30)
    assert [t.state for t in trials] == [
        "complete" if -2 <= t.params["x"] <= 3 else "failed" for t in trials
    ]
    assert "too low" in sweep(trials=3, answer=lambda _: Failure("too low")).best_params().cause


def test_pruning_saves_folds_and_keeps_the_best():
    trials = sweep(trials=60, prune=True).study.within(60)
    assert sum(len(trial.folds) for trial in trials) < 0.7 * 3 * 60
    assert max(trials, key=lambda trial: trial.folds[0]["accuracy"]).state == "complete"


def test_two_objectives_give_the_undominated_trials():
    result = sweep(trials=30, second_metric="fit_seconds", sampler="nsga2").study.summary(30)
    points = {t.number: (t.metrics["accuracy"], -t.metrics["fit_seconds"]) for t in result.trials}
    front = [
        n
        for n, p in points.items()
        if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in points.values())
    ]
    assert sorted(trial.number for trial in result.pareto) == front


def test_importances_name_the_parameter_that_matters():
    importances = sweep(trials=60, sampler="random").study.summary(60).importances
    assert importances["x"] > 3 * importances["kind"]


def test_half_a_line_in_the_journal_loses_only_that_trial(tmp_path):
    path = tmp_path / "j.log"
    expected = history(sweep(open_journal(path), trials=5))
    path.write_bytes(path.read_bytes()[:-40])
    assert history(sweep(open_journal(path), trials=5)) == expected
    storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(path)))
    assert len(optuna.load_study(study_name=None, storage=storage).trials) == 5


@pytest.mark.parametrize("sampler", ["tpe", "cmaes", "pso"])
def test_pruning_misleads_no_sampler_where_one_fold_tells_the_rest(sampler):
    def exact(job):  # these scores add and divide by 3 without rounding
        folds = formula(replace(job, bars=[]))
        height = round(folds[0]["accuracy"] * 1024) * 3 / 1024
        scored = [{"accuracy": height + 3 * index / 8, "fit_seconds": 1} for index in job.folds]
        return scored[:1] if job.bars and height < job.bars[0] else scored

    full, pruned = (
        sweep(trials=30, sampler=sampler, prune=prune, answer=exact).study.within(30)
        for prune in (False, True)
    )
    assert [trial.params for trial in pruned] == [trial.params for trial in full]
    assert sum(trial.state == "pruned" for trial in pruned) > 10
