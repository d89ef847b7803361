"""Finished trials, kept as ordinary Optuna studies.

A trial is written once, when it ends and before anything else hears of it. So a study never holds
a RUNNING trial, and it is the record from which a resumed sweep mends the MLflow runs.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import optuna
from filelock import FileLock
from optuna.storages import BaseStorage, JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import SQLAlchemyError

from centrolab.credentials import redact
from centrolab.errors import UserError, missing_extra
from centrolab.evaluation.metrics import direction
from centrolab.evaluation.results import SearchResult, Trial
from centrolab.evaluation.space import Space
from centrolab.search import distributions
from centrolab.search.proposer import directions

FORMAT_VERSION = 1
_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.FAIL}


@contextmanager
def quiet_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)


@contextmanager
def _storage_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
        cause = redact(str(error.__cause__ or error).splitlines()[0])
        raise UserError(
            f"Cannot write the Optuna study: {cause}\nThe same command resumes once that is fixed."
        ) from error


def open_journal(path: Path) -> BaseStorage:
    """The caller holds the sweep's lock, so no one else is writing to the file."""
    with _storage_faults():
        if path.exists():
            with path.open("r+b") as file:  # a full disk or a kill can leave half a line
                file.truncate(file.read().rfind(b"\n") + 1)
        # Optuna's own lock outlives a killed process; the system drops this one.
        lock = FileLock(path.with_suffix(".writing"))
        return JournalStorage(JournalFileBackend(str(path), lock))  # type: ignore[arg-type]


def open_database(url: str) -> BaseStorage:
    try:
        with _storage_faults():
            return RDBStorage(url)
    except ImportError as error:
        raise missing_extra("postgres", "tune.storage") from error


def _frozen(trial: Trial, space: Space, objectives: list[str]) -> FrozenTrial:
    inside = {n: v for n, v in trial.params.items() if distributions.is_inside(space[n], v)}
    values = [trial.metrics.get(name, float("nan")) for name in objectives]
    frozen = optuna.trial.create_trial(
        state=_STATES[trial.state],
        values=values if trial.state == "complete" else None,
        params={name: distributions.encode(value) for name, value in inside.items()},
        distributions={name: distributions.distribution(space[name]) for name in inside},
        intermediate_values={len(trial.folds): values[0]} if trial.state == "pruned" else {},
        user_attrs={"trial": asdict(trial)},
    )
    frozen.datetime_start = datetime.fromtimestamp(trial.started)
    frozen.datetime_complete = datetime.fromtimestamp(trial.ended)
    return frozen


class Study:
    def __init__(
        self, storage: BaseStorage, name: str, space: Space, objectives: list[str]
    ) -> None:
        self.space, self.objectives = space, objectives
        with _storage_faults():
            self._study = optuna.create_study(
                storage=storage,
                study_name=name,
                directions=directions(objectives),
                load_if_exists=True,
            )
            if "format" not in self._study.user_attrs:
                self._study.set_user_attr("format", FORMAT_VERSION)
            stored = self._study.get_trials(deepcopy=False)
        records = [
            Trial(**each.user_attrs["trial"]) for each in stored if "trial" in each.user_attrs
        ]
        self.trials = {trial.number: trial for trial in records}

    def add(self, trial: Trial) -> None:
        with _storage_faults():
            self._study.add_trial(_frozen(trial, self.space, self.objectives))
        self.trials[trial.number] = trial

    def within(self, budget: int) -> list[Trial]:
        return [self.trials[number] for number in sorted(self.trials) if number < budget]

    def best(self, budget: int) -> Trial | None:
        """By the first objective; of equals the earliest, so the defaults win a tie."""
        name = self.objectives[0]
        complete = [trial for trial in self.within(budget) if trial.state == "complete"]
        return max(
            complete, key=lambda t: round(direction(name) * t.metrics[name], 12), default=None
        )

    def summary(self, budget: int) -> SearchResult:
        trials = self.within(budget)
        study = optuna.create_study(directions=directions(self.objectives))
        study.add_trials(_frozen(trial, self.space, self.objectives) for trial in trials)
        pareto = (
            [trials[each.number] for each in study.best_trials] if len(self.objectives) > 1 else []
        )
        return SearchResult(
            self.objectives, self.space, trials, self.best(budget), self._importances(study), pareto
        )

    def _importances(self, study: optuna.Study) -> dict[str, float]:
        complete = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        if len({trial.values[0] for trial in complete}) < 2:
            return {}
        # With a target, Optuna takes lower for better.
        sign = -direction(self.objectives[0])
        with warnings.catch_warnings(action="ignore"):
            found = optuna.importance.get_param_importances(
                study, target=lambda t: sign * t.values[0]
            )
        return {name: float(share) for name, share in found.items()}
