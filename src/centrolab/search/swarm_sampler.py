"""A particle swarm as an Optuna sampler."""

import math
import zlib
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from centrolab.methods.swarm import Swarm

_REMEMBERED_MOVES = 16  # per particle; bounds the cost of a trial in a long study
_JUMP_CHANCE = 0.3  # that a move also redraws one parameter, to leave a plateau or a poor choice
_JUMPS_FROM_A_REPEAT = 20

Space = dict[str, BaseDistribution]


class SwarmSampler(BaseSampler):
    """Particle swarm optimisation over float, integer, categorical and conditional parameters.

    Trial `n` is a move of particle `n % swarm_size`. Positions, velocities and best positions are
    read from the study's trials, so the sampler holds no state: it can be replaced, shared by
    threads, or given a resumed study. Running, failed and pruned trials move their particle but
    never count as a best position.

    Examples
    --------
    >>> import optuna
    >>> study = optuna.create_study(sampler=SwarmSampler(seed=0))
    >>> study.optimize(lambda trial: (trial.suggest_float("x", -10, 10) - 2) ** 2, n_trials=60)
    >>> round(study.best_params["x"])
    2
    """

    def __init__(
        self,
        seed: int | None = None,
        swarm_size: int = Swarm.size,
        inertia: float = Swarm.inertia,
        c1: float = Swarm.c1,
        c2: float = Swarm.c2,
    ) -> None:
        self._swarm = Swarm(swarm_size, inertia, c1, c2)
        self._entropy = np.random.SeedSequence(seed).entropy

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Space:
        if len(study.directions) > 1:
            raise ValueError("SwarmSampler optimises one objective, but the study has several.")
        if trial.number < self._swarm.size:
            return {}
        # The union, not the intersection: a conditional parameter flies too, and Optuna takes
        # its value only if the objective asks for it.
        space: Space = {}
        for earlier in self._recent(study, trial):
            space.update(earlier.distributions)
        return {name: space[name] for name in sorted(space) if not space[name].single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Space
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        recent = self._recent(study, trial)
        ranked = _ranked(study, recent)
        if not ranked:
            return {}
        rng = self._rng(trial)
        size = self._swarm.size
        path = [each for each in reversed(recent) if (trial.number - each.number) % size == 0]
        own_ranked = [each for each in ranked if (trial.number - each.number) % size == 0]

        guides = []
        for name, axis in search_space.items():
            position = _first_position(path, name, axis, _encode(axis, _draw(axis, rng)))
            previous = _first_position(path[1:], name, axis, position)
            own_best = _first_position(own_ranked, name, axis, position)
            guides.append(
                [position, previous, own_best, _first_position(ranked, name, axis, own_best)]
            )
        position, previous, own_best, swarm_best = np.hstack(guides)
        moved = self._swarm.move(position, previous, own_best, swarm_best, rng)
        parts = np.split(moved, np.cumsum([len(guide[0]) for guide in guides[:-1]], dtype=int))
        params = {
            name: _decode(axis, part)
            for (name, axis), part in zip(search_space.items(), parts, strict=True)
        }
        return _jump(params, search_space, recent, rng)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """Start a particle in the part of the range that has had the fewest visits."""
        axis, rng = param_distribution, self._rng(trial, param_name)
        visited = [
            _encode(axis, each.params[param_name])
            for each in self._recent(study, trial)
            if each.distributions.get(param_name) == axis
        ]
        if isinstance(axis, CategoricalDistribution):
            return _decode(axis, rng.random(len(axis.choices)) - np.sum(visited, axis=0))
        visits, _ = np.histogram(visited, bins=self._swarm.size, range=(0, 1))
        stratum = np.argmin(visits + rng.random(len(visits)))
        return _decode(axis, (stratum + rng.random(1)) / len(visits))

    def _recent(self, study: Study, trial: FrozenTrial) -> list[FrozenTrial]:
        first = max(0, trial.number - _REMEMBERED_MOVES * self._swarm.size)
        return study.get_trials(deepcopy=False)[first : trial.number]

    def _rng(self, trial: FrozenTrial, name: str = "") -> np.random.Generator:
        key = (trial.number, zlib.crc32(name.encode()))
        return np.random.default_rng(np.random.SeedSequence(self._entropy, spawn_key=key))


def _ranked(study: Study, recent: list[FrozenTrial]) -> list[FrozenTrial]:
    """The study's best trial and the recent complete ones, best first and newest among equals."""
    complete = [each for each in reversed(recent) if each.state == TrialState.COMPLETE]
    try:
        complete.append(study.best_trial)
    except ValueError:  # how Optuna says that no trial is complete
        return []
    sign = -1 if study.direction == StudyDirection.MAXIMIZE else 1
    return sorted(complete, key=lambda each: sign * each.values[0])


def _first_position(
    trials: list[FrozenTrial], name: str, axis: BaseDistribution, default: np.ndarray
) -> np.ndarray:
    for each in trials:
        if name in each.params:
            return _encode(axis, each.params[name])
    return default


def _jump(
    params: dict[str, Any], space: Space, recent: list[FrozenTrial], rng: np.random.Generator
) -> dict[str, Any]:
    """Redraw one parameter now and then, and more while the point repeats a recent trial."""
    names = list(space)
    for attempt in range(_JUMPS_FROM_A_REPEAT):
        if attempt or rng.random() < _JUMP_CHANCE:
            name = names[rng.integers(len(names))]
            params[name] = _draw(space[name], rng)
        if not any(each.params and _repeats(params, each) for each in recent):
            break
    return params


def _repeats(params: dict[str, Any], trial: FrozenTrial) -> bool:
    return all(params.get(name, value) == value for name, value in trial.params.items())


def _draw(axis: BaseDistribution, rng: np.random.Generator) -> Any:
    width = len(axis.choices) if isinstance(axis, CategoricalDistribution) else 1
    return _decode(axis, rng.random(width))


def _ends(axis: FloatDistribution | IntDistribution) -> tuple[float, float]:
    """The range on the sampling scale, widened so that each value of a grid has a full cell."""
    margin = (axis.step or 0) / 2
    low, high = axis.low - margin, axis.high + margin
    return (math.log(low), math.log(high)) if axis.log else (low, high)


def _encode(axis: Any, value: Any) -> np.ndarray:
    """Coordinates in the unit cube: one for a number, one per choice for a category."""
    if isinstance(axis, CategoricalDistribution):
        return (np.arange(len(axis.choices)) == axis.to_internal_repr(value)).astype(float)
    low, high = _ends(axis)
    value = min(max(value, axis.low), axis.high)  # an enqueued value may lie outside
    return np.array([((math.log(value) if axis.log else value) - low) / (high - low)])


def _decode(axis: Any, coordinates: np.ndarray) -> Any:
    if isinstance(axis, CategoricalDistribution):
        return axis.choices[coordinates.argmax()]
    low, high = _ends(axis)
    value = low + float(coordinates[0]) * (high - low)
    if axis.log:
        value = math.exp(value)
    if axis.step:
        value = axis.low + round((value - axis.low) / axis.step) * axis.step
    return min(max(value, axis.low), axis.high)
