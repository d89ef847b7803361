"""The run of one model on one data set, with a child run for each trial of its search."""

from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from centrolab.evaluation.results import Evaluation, ModelResult, Trial, deviations
from centrolab.tracking.runs import Run, library_versions, search_runs
from centrolab.tracking.store import Store

_PARENT = "mlflow.parentRunId"


@dataclass
class ModelRun:
    run: Run
    name: str
    params: dict[str, Any]  # those that no resume changes; trials repeat them
    resumed: bool = False
    _children: dict[int, Any] = field(default_factory=dict)  # stored runs by trial number

    @classmethod
    def open(
        cls,
        store: Store,
        experiment_id: str,
        name: str,
        params: dict[str, Any],
        tags: dict[str, Any],
        resume: bool,
    ) -> Self:
        """With `resume`, continue the newest run that has the same `study` tag, if there is one."""
        found = search_runs(store, [experiment_id], f"tags.study = '{tags['study']}'")
        tags = tags | {f"version.{key}": value for key, value in library_versions().items()}
        if (earlier := next(found, None) if resume else None) is None:
            opened = cls(Run.start(store, experiment_id, name, tags), name, params)
            opened.run.log(params=params)
            return opened
        run = Run(store, experiment_id, earlier.info.run_id)
        run.reopen()
        run.log(params={k: v for k, v in params.items() if k not in earlier.data.params}, tags=tags)
        children = search_runs(store, [experiment_id], f"tags.`{_PARENT}` = '{run.id}'")
        by_number = {
            int(each.data.tags["trial"]): each for each in children if "trial" in each.data.tags
        }
        return cls(run, name, params, True, by_number)

    def log_trial(self, trial: Trial) -> Run:
        """Log what is not yet logged of a trial."""
        store, experiment_id = self.run.store, self.run.experiment_id
        if stored := self._children.get(trial.number):
            child = Run(store, experiment_id, stored.info.run_id)
            if stored.info.status in ("FINISHED", "FAILED"):
                return child
        else:
            tags = {
                _PARENT: self.run.id,
                "kind": "trial",
                "trial": trial.number,
                "state": trial.state,
            }
            tags |= {"error": trial.error} if trial.error else {}
            name = f"{self.name} trial {trial.number}"
            child = Run.start(store, experiment_id, name, tags, trial.started)
        child.log(params=self.params | trial.params, metrics=trial.metrics)
        child.end("FAILED" if trial.state == "failed" else "FINISHED", trial.ended)
        return child

    def trial_has_model(self, trial: Trial) -> bool:
        stored = self._children.get(trial.number)
        return stored is not None and "model_uri" in stored.data.tags

    def log_result(self, result: ModelResult, files: dict[str, bytes | str]) -> None:
        params, tags = {}, {"error": result.error} if result.error else {}
        if (search := result.search) and search.best:
            # A parameter can never be rewritten, and a resumed search may find better settings.
            prefix = f"tuned_{len(search.trials)}."
            logged = self.run.store.client.get_run(self.run.id).data.params
            if not any(key.startswith(prefix) for key in logged):
                params = {prefix + name: value for name, value in search.best.params.items()}
            tags |= {f"best.{name}": result.params[name] for name in search.space}
            tags |= {"best_trial": str(search.best.number), "trials": str(len(search.trials))}
        metrics, series = dict(result.metrics), {}
        if search:
            metrics |= {f"importance.{name}": share for name, share in search.importances.items()}
        if result.evaluation:
            folds = _folds(result, result.evaluation)
            metrics |= _spread(folds) | {"margin": result.evaluation.samples.margin()}
            series = {f"fold.{name}": list(enumerate(folds[name])) for name in folds}
            files = files | {"folds.csv": folds.to_csv(index_label="fold")}
        self.run.log(params=params, metrics=metrics, series=series, tags=tags)
        self.run.log_files(files)


def _folds(result: ModelResult, evaluation: Evaluation) -> pd.DataFrame:
    """The outer folds. One held-out part has no spread, so the best trial's folds join it."""
    folds = pd.DataFrame(evaluation.folds)
    if len(folds) == 1 and result.search and result.search.best:
        searched = pd.DataFrame(result.search.best.folds).add_prefix("search_")
        return pd.concat([folds, searched], axis=1)
    return folds


def _spread(folds: pd.DataFrame) -> dict[str, float]:
    seconds = folds["fit_seconds"]
    spread = {"min": seconds.min(), "max": seconds.max(), "total": seconds.sum()}
    return {f"fit_seconds_{kind}": value for kind, value in spread.items()} | {
        f"{name}_{kind}": value
        for kind, values in deviations(folds.loc[:, folds.count() > 1]).items()
        for name, value in values.items()
    }
