"""Search, score and fit every candidate, recording each trial and each model as it arrives."""

import logging
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from filelock import FileLock, Timeout

from centrolab.config.schema import to_yaml
from centrolab.errors import UserError
from centrolab.evaluation.jobs import Entry, FinalJob, TrialJob, Workbench
from centrolab.evaluation.results import Trial
from centrolab.reports.run_files import run_files
from centrolab.search.contestant import Contestant
from centrolab.search.executors import open_executor
from centrolab.search.proposer import Proposer
from centrolab.search.scheduler import interruptible, run_contest
from centrolab.search.studies import Study, open_database, open_journal, quiet_optuna
from centrolab.search.sweep import Sweep, Work
from centrolab.tracking.model_runs import ModelRun
from centrolab.tracking.packaging import log_model
from centrolab.tracking.runs import Run, close_abandoned_runs
from centrolab.tracking.store import Store, store_faults
from centrolab.workflows.boards import Board, Candidate

log = logging.getLogger(__name__)


def hold_contest(
    command: str, boards: list[Board], store: Store, fresh: bool, started: float
) -> dict[str, Run]:
    """Fill in every candidate's result, and return the MLflow runs by id."""
    entered = [(b, c, c.entry) for b in boards for c in b.candidates if c.entry is not None]
    if not entered:
        return {}
    config = entered[0][1].config
    tune = config.tune
    recorders: list[_Recorder] = []
    with ExitStack() as stack, quiet_optuna(), interruptible() as interrupted:
        for key in sorted({c.key for _, c, _ in entered if c.config.tune.trials}):
            _lock_sweep(stack, store, key)
        close_abandoned_runs(store)
        database = open_database(tune.storage) if tune.storage else None
        try:
            for index, (board, candidate, entry) in enumerate(entered):
                run = _open_run(command, board, candidate, store, fresh)
                recorders.append(_Recorder(board, candidate, run))
                recorders[-1].enter(index, entry, database)
            bench = Workbench([entry for _, _, entry in entered])
            killable = bool(tune.trials and (tune.timeout or tune.trial_timeout))
            with closing(open_executor(config.executor, bench, killable)) as executor:
                contestants = [recorder.contestant for recorder in recorders]
                deadline = started + tune.timeout if tune.timeout else None
                run_contest(contestants, executor, interrupted, deadline)
        except BaseException:
            for recorder in recorders:
                recorder.report_best_so_far()
            with suppress(UserError), store_faults(store.uri):
                close_abandoned_runs(store, own=True)
            raise
    return {recorder.run.run.id: recorder.run.run for recorder in recorders}


def _lock_sweep(stack: ExitStack, store: Store, key: str) -> None:
    lock = FileLock(store.subfolder("locks") / key)
    try:
        stack.enter_context(lock.acquire(timeout=0))
    except Timeout:
        log.info("Another process is running the same sweep; waiting for it.")
        stack.enter_context(lock.acquire())


def _open_run(
    command: str, board: Board, candidate: Candidate, store: Store, fresh: bool
) -> ModelRun:
    config, result = candidate.config, candidate.result
    fixed = {name: value for name, value in result.params.items() if name not in candidate.space}
    names = {"data": result.data, "model": result.model}
    run = ModelRun.open(
        store,
        store.experiment_id(config.tracking.experiment),
        f"{result.label} on {board.label}",
        params=fixed | names | {"preprocess": config.preprocess.name, "seed": config.seed},
        tags=names
        | {
            "kind": command,
            "metric": board.metric,
            "scored_on": board.plan.description,
            "data_fingerprint": board.task.fingerprint,
            "splits_fingerprint": board.plan.fingerprint,
            "study": candidate.key,
        },
        resume=bool(config.tune.trials) and not fresh,
    )
    result.run_id = run.run.id
    return run


@dataclass
class _Recorder:
    """Connects one contestant to its studies and its MLflow run."""

    board: Board
    candidate: Candidate
    run: ModelRun
    sweeps: list[Sweep] = field(default_factory=list)

    def enter(self, index: int, entry: Entry, database: Any) -> None:
        candidate, config = self.candidate, self.candidate.config
        self.contestant = Contestant(index, entry, candidate.result, self.sweeps, self._finish)
        if not candidate.space:
            return
        name = f"{candidate.result.model}-{self.run.run.id}"
        journal = self.run.run.store.subfolder("studies") / f"{name}.log"
        storage = database or open_journal(journal)
        settings = entry.recipe.estimator.get_params()
        for search, splits in enumerate(entry.plan.searches):
            is_final = search == len(entry.plan.searches) - 1
            study_name = name if is_final else f"{name}-fold-{search}"
            self.sweeps.append(
                Sweep(
                    Study(storage, study_name, candidate.space, candidate.objectives),
                    Proposer(
                        candidate.space, settings, candidate.objectives, config.tune, config.seed
                    ),
                    config.tune,
                    TrialJob(index, {}, search, range(len(splits))),
                    self._log_trial if is_final else lambda _: None,
                )
            )
        self.run.run.log(tags={"optuna_study": name})
        stored = self.sweeps[-1].study.trials
        if self.run.resumed:
            log.info(
                "%s: resuming with %d of %d trials done.",
                self.run.name,
                min(len(stored), config.tune.trials or 0),
                config.tune.trials,
            )
        for trial in stored.values():
            self._log_trial(trial)

    def _log_trial(self, trial: Trial) -> None:
        child = self.run.log_trial(trial)
        wanted = self.candidate.config.tracking.log_models == "all" and trial.state == "complete"
        if wanted and not self.run.trial_has_model(trial):
            job = FinalJob(self.contestant.index, trial.params, diagnose=False)
            done = partial(self._log_trial_model, child, trial)
            self.contestant.extra_work.append(Work(job, done, optional=True))

    def _log_trial_model(self, child: Run, trial: Trial, answer: Any) -> None:
        params = self.candidate.result.params | trial.params
        name = f"{self.candidate.result.model}_trial_{trial.number}"
        scores = {f"search_{metric}": value for metric, value in trial.metrics.items()}
        log_model(child, name, answer[0], self.board.task.example, params, scores)

    def _finish(self) -> None:
        result, task = self.candidate.result, self.board.task
        if result.error is None and result.fitted is not None:
            try:
                result.model_uri, result.model_bytes = log_model(
                    self.run.run,
                    result.model,
                    result.fitted,
                    task.example,
                    result.params,
                    result.metrics,
                )
            except UserError as error:  # it cannot be stored safely
                result.error, result.evaluation = str(error), None
        files = {"config.yaml": to_yaml(self.candidate.config)} | run_files(task, result)
        self.run.log_result(result, files)
        self.run.run.end("FAILED" if result.error else "FINISHED")
        if len(self.board.candidates) > 1:
            metric = self.board.metric
            state = "failed" if result.error else f"{metric} {result.metrics[metric]:.3f}"
            log.info("%s: %s", self.run.name, state)

    def report_best_so_far(self) -> None:
        if self.sweeps and (best := self.sweeps[-1].study.best(self.sweeps[-1].budget)):
            metric, count = self.board.metric, len(self.sweeps[-1].study.trials)
            log.warning(
                "%s: best so far of %d trials, search %s %.4f with %s",
                *(self.run.name, count, metric, best.metrics[metric], best.params),
            )
