"""One search: which jobs it has ready, and what it makes of their results."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from centrolab.config.schema import TuneOptions
from centrolab.evaluation.jobs import Failure, Job, TrialJob, running_goodness
from centrolab.evaluation.metrics import direction
from centrolab.evaluation.results import Trial, mean_metrics
from centrolab.search.proposer import Proposer
from centrolab.search.studies import Study


@dataclass
class Work:
    job: Job
    done: Callable[[Any], None]
    time_limit: float | None = None
    optional: bool = False  # dropped when the command's time is up


class Sweep:
    def __init__(
        self,
        study: Study,
        proposer: Proposer,
        options: TuneOptions,
        template: TrialJob,
        on_trial: Callable[[Trial], None],
    ) -> None:
        self.study, self._proposer, self._options = study, proposer, options
        self._template, self._on_trial = template, on_trial
        self.budget = options.trials or 0
        self.seconds = 0.0
        self._asked = self.budget if len(study.within(self.budget)) == self.budget else 0
        self._told = 0
        self._ready: list[Work] = []
        self._unanswered = 0
        self._stopped = False
        # The mean after each fold of the best trial that the proposer has heard of.
        self._leader: list[float] = []

    @property
    def finished(self) -> bool:
        return (self._stopped or self._asked >= self.budget) and not self._unanswered

    @property
    def remaining(self) -> int:
        return 0 if self.finished else max(0, self.budget - len(self.study.trials))

    def stop(self) -> None:
        self._stopped = True

    def best_params(self) -> dict[str, Any] | Failure:
        if best := self.study.best(self.budget):
            return best.params
        if failed := self.study.within(self.budget):
            return Failure(f"all {len(failed)} trials failed; the first with {failed[0].error}")
        return self._proposer.defaults()

    def next_work(self, workers: int) -> Work | None:
        while not self._ready and not self._stopped and self._asked < self.budget:
            if self._told <= self._asked - self._options.window:
                if self._told not in self.study.trials:
                    return None
                self._tell(self.study.trials[self._told])
            stored = self.study.trials.get(self._asked)
            params = self._proposer.ask(self._asked, stored.params if stored else None)
            if params is None:
                self.budget = self._asked
                break
            if stored is None:
                self._prepare(self._asked, params, workers)
            self._asked += 1
        return self._ready.pop(0) if self._ready else None

    def _tell(self, trial: Trial) -> None:
        objectives, done = self.study.objectives, len(trial.folds)
        scores = None if trial.state == "failed" else [trial.metrics[name] for name in objectives]
        if scores and self._options.prune:
            curve = [running_goodness(trial.folds[: at + 1], objectives[0]) for at in range(done)]
            if trial.state == "pruned":
                # Folds differ more than trials do: assume that it stays as far behind the leader.
                scores[0] += direction(objectives[0]) * (self._leader[-1] - self._leader[done - 1])
            elif not self._leader or curve[-1] > self._leader[-1]:
                self._leader = curve
        self._proposer.tell(trial, scores)
        self._told += 1

    def _prepare(self, number: int, params: dict[str, Any], workers: int) -> None:
        """Folds go to separate workers when there are more of those than trials at a time."""
        options, folds = self._options, self._template.folds
        whole = options.prune or options.trial_timeout or workers <= options.window
        parts = [folds] if whole else [range(index, index + 1) for index in folds]
        answers: list[Any] = [None] * len(parts)
        started = time.time()

        def done(position: int, answer: Any) -> None:
            self._unanswered -= 1
            answers[position] = answer
            if isinstance(answer, Failure) and answer.out_of_time:
                self.stop()  # left for a resumed sweep to run
            elif None not in answers and not any(getattr(a, "out_of_time", False) for a in answers):
                self._record(self._trial(number, params, answers, started))

        for position, part in enumerate(parts):
            job = replace(self._template, params=params, folds=part, bars=self._leader[:-1])
            self._ready.append(Work(job, partial(done, position), options.trial_timeout, True))
        self._unanswered += len(parts)

    def _trial(
        self, number: int, params: dict[str, Any], answers: list[Any], started: float
    ) -> Trial:
        trial = Trial(number, params, "failed", [], started, time.time())
        if failures := [answer for answer in answers if isinstance(answer, Failure)]:
            trial.error = failures[0].cause
            return trial
        trial.folds = [fold for answer in answers for fold in answer]
        means = mean_metrics(trial.folds)
        if undefined := [
            n for n in self.study.objectives if not math.isfinite(means.get(n, math.nan))
        ]:
            trial.error, trial.folds = f"no fold defines {undefined[0]}", []
        else:
            trial.state = "complete" if len(trial.folds) == len(self._template.folds) else "pruned"
        return trial

    def _record(self, trial: Trial) -> None:
        self.study.add(trial)
        self.seconds += sum(fold["fit_seconds"] for fold in trial.folds)
        self._on_trial(trial)
