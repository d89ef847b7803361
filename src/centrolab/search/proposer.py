"""Which settings to try next: an Optuna sampler behind ask and tell.

Proposal n depends only on the seed and on trials 0 to n - window, whichever worker ran them and
whenever they ended. So `--jobs`, a crash and a resume all leave a sweep's trials the same.
"""

import json
import warnings
from typing import Any, Literal

import numpy as np
import optuna
from optuna.distributions import CategoricalDistribution, IntDistribution
from optuna.samplers import BaseSampler, CmaEsSampler, NSGAIISampler, RandomSampler, TPESampler
from optuna.trial import TrialState

from centrolab.config.schema import TuneOptions
from centrolab.errors import UserError
from centrolab.evaluation.metrics import direction
from centrolab.evaluation.results import Trial
from centrolab.evaluation.space import Space
from centrolab.search import distributions
from centrolab.search.swarm_sampler import SwarmSampler

# These samplers read nothing but past settings and scores, so their history can be thinned.
_HISTORY_ONLY = ("tpe", "random", "grid")
# TPE's cost grows with its history: past the limit it keeps the best and the latest trials.
_HISTORY_LIMIT, _KEPT_BEST, _KEPT_LATEST = 200, 30, 100
_RANDOM_RETRIES = 20


def directions(objectives: list[str]) -> list[Literal["minimize", "maximize"]]:
    return ["maximize" if direction(name) > 0 else "minimize" for name in objectives]


def make_sampler(options: TuneOptions, seed: int) -> BaseSampler:
    kinds: dict[str, tuple[Any, dict[str, Any]]] = {
        "tpe": (TPESampler, {"n_startup_trials": 6}),
        "random": (RandomSampler, {}),
        "grid": (RandomSampler, {}),  # on a grid, and never twice on one point
        "cmaes": (CmaEsSampler, {"warn_independent_sampling": False}),
        "nsga2": (NSGAIISampler, {"population_size": 12}),
        "pso": (SwarmSampler, {}),
    }
    kind, defaults = kinds[options.sampler]
    try:
        with warnings.catch_warnings(
            action="ignore", category=optuna.exceptions.ExperimentalWarning
        ):
            return kind(seed=seed, **defaults | options.sampler_options)
    except (TypeError, ValueError) as error:
        raise UserError(f"Bad tune.sampler_options for {options.sampler}: {error}") from error


class Proposer:
    """`settings` are the estimator's own values, which make the first trial."""

    def __init__(
        self,
        space: Space,
        settings: dict[str, Any],
        objectives: list[str],
        options: TuneOptions,
        seed: int,
    ) -> None:
        self._space, self._settings, self._objectives = space, settings, objectives
        self._options, self._seed = options, seed
        self._distributions = {
            name: distributions.distribution(each) for name, each in space.items()
        }
        self._study = self._new_study()
        self._running: dict[int, optuna.Trial] = {}
        self._told: list[optuna.trial.FrozenTrial] = []
        self._seen: set[str] = set()
        self._all_points = distributions.every_point(space, settings)

    def defaults(self) -> dict[str, Any]:
        point = {}
        for name, dimension in self._space.items():
            value = self._settings[name]
            value = list(value) if isinstance(value, tuple) else value
            point[name] = (
                dimension.nearest(value) if distributions.is_inside(dimension, value) else value
            )
        return distributions.active_only(self._space, point, self._settings)

    def ask(self, number: int, stored: dict[str, Any] | None = None) -> dict[str, Any] | None:
        """New settings, or None once the space is used up. `stored` replays a finished trial."""
        if len(self._told) > _HISTORY_LIMIT and self._options.sampler in _HISTORY_ONLY:
            self._thin_history()
        seeds = (
            np.random.SeedSequence([self._seed, number]).generate_state(_RANDOM_RETRIES + 1) // 2
        )
        self._study.sampler = make_sampler(self._options, int(seeds[0]))
        point = self.defaults() if number == 0 and stored is None else stored
        if number == 0 or (stored is not None and self._options.sampler in _HISTORY_ONLY):
            return self._impose(number, point)
        for seed in seeds[1:]:
            trial, point = self._suggest()
            if _key(point) not in self._seen:
                if stored is None or _key(point) == _key(stored):
                    return self._accept(number, trial, point)
                self._study.tell(trial, state=TrialState.FAIL)
                break
            self._study.tell(trial, state=TrialState.FAIL)
            self._study.sampler = RandomSampler(int(seed))
        unseen = (each for each in self._all_points if _key(each) not in self._seen)
        return self._impose(number, next(unseen, None) if stored is None else stored)

    def tell(self, trial: Trial, scores: list[float] | None) -> None:
        """A failed trial has no scores. A pruned one has estimates: TPE would rank it last."""
        if (running := self._running.pop(trial.number, None)) is not None:
            state = TrialState.FAIL if scores is None else TrialState.COMPLETE
            self._told.append(self._study.tell(running, scores, state))

    def _new_study(self) -> optuna.Study:
        return optuna.create_study(directions=directions(self._objectives), sampler=RandomSampler())

    def _accept(
        self, number: int, trial: optuna.Trial | None, point: dict[str, Any]
    ) -> dict[str, Any]:
        self._seen.add(_key(point))
        if trial is not None:
            self._running[number] = trial
        return point

    def _impose(self, number: int, point: dict[str, Any] | None) -> dict[str, Any] | None:
        if point is None:
            return None
        # The sampler cannot place a default that lies outside its ranges, so it never hears of it.
        inside = all(distributions.is_inside(self._space[name], v) for name, v in point.items())
        return self._accept(number, self._enqueued(point) if inside else None, point)

    def _enqueued(self, point: dict[str, Any]) -> optuna.Trial:
        self._study.enqueue_trial({name: distributions.encode(v) for name, v in point.items()})
        return self._study.ask({name: self._distributions[name] for name in point})

    def _suggest(self) -> tuple[optuna.Trial, dict[str, Any]]:
        trial = self._study.ask()
        point: dict[str, Any] = {}
        for name, dimension in self._space.items():
            if dimension.is_active(self._settings | point):
                point[name] = distributions.decode(
                    dimension, _draw(trial, name, self._distributions[name])
                )
        return trial, point

    def _thin_history(self) -> None:
        complete = [trial for trial in self._told if trial.state == TrialState.COMPLETE]
        if len(self._objectives) > 1:
            best = self._study.best_trials
        else:
            best = sorted(complete, key=lambda t: -direction(self._objectives[0]) * t.values[0])
        kept = {trial.number: trial for trial in best[:_KEPT_BEST] + self._told[-_KEPT_LATEST:]}
        self._study = self._new_study()
        self._study.add_trials(kept[number] for number in sorted(kept))
        self._told = self._study.get_trials(deepcopy=False).copy()
        self._running = {n: self._enqueued(trial.params) for n, trial in self._running.items()}


def _draw(trial: optuna.Trial, name: str, kind: Any) -> Any:
    if isinstance(kind, CategoricalDistribution):
        return trial.suggest_categorical(name, kind.choices)
    suggest: Any = trial.suggest_int if isinstance(kind, IntDistribution) else trial.suggest_float
    return suggest(name, kind.low, kind.high, step=kind.step, log=kind.log)


def _key(point: dict[str, Any]) -> str:
    return json.dumps(point, sort_keys=True)
