"""One model's way through a plan: each search, then the fits that use its best settings."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from centrolab.evaluation.jobs import Entry, Failure, FinalJob, OuterJob, Tested
from centrolab.evaluation.ranking import evaluate
from centrolab.evaluation.results import ModelResult
from centrolab.search.sweep import Sweep, Work


@dataclass
class Contestant:
    index: int  # of its entry in the workbench
    entry: Entry
    result: ModelResult
    sweeps: list[Sweep]  # one per search of the plan; none for fixed settings
    on_finish: Callable[[], None]
    extra_work: list[Work] = field(default_factory=list)

    def __post_init__(self) -> None:
        outer = range(len(self.entry.plan.outer))
        self._unissued: list[int | None] = [*outer, None]  # None is the final fit
        self._unanswered = 0
        self._tested: dict[int, Tested] = {}
        self._finished = False

    @property
    def remaining(self) -> int:
        """Jobs still to do."""
        if self.result.error is not None:
            return 0
        return len(self._unissued) + self._unanswered + sum(s.remaining for s in self.sweeps)

    @property
    def seconds(self) -> float:
        return sum(sweep.seconds for sweep in self.sweeps)

    def closing_seconds(self) -> float:
        """An estimate of the fits that must follow the searches."""
        plan, total = self.entry.plan, 0.0
        for split in self._unissued if self.sweeps else []:
            position = -1 if split is None else split
            sweep = self.sweeps[position]
            if best := sweep.study.best(sweep.budget):
                rows = len(plan.final_rows if split is None else plan.outer[split].train)
                total += best.metrics["fit_seconds"] * rows / len(plan.searches[position][0].train)
        return total

    def next_work(self, workers: int, evenly: bool) -> Work | None:
        """`evenly` advances all searches together, for when time may run out."""
        if self.extra_work:
            return self._counted(self.extra_work.pop(0))
        if self.result.error is None:
            sweeps = sorted(self.sweeps, key=lambda s: -s.remaining) if evenly else self.sweeps
            for sweep in sweeps:
                if work := sweep.next_work(workers):
                    return work
            for split in self._unissued:
                if work := self._fit(split):
                    self._unissued.remove(split)
                    return self._counted(work)
        self._finish_if_done()
        return None

    def _fit(self, split: int | None) -> Work | None:
        params: dict[str, Any] | Failure = {}
        if self.sweeps:
            sweep = self.sweeps[-1 if split is None else split]
            if not sweep.finished:
                return None
            params = sweep.best_params()
        if isinstance(params, Failure):
            self.result.error = params.cause
            return None
        if split is None:
            self.result.params |= params
            return Work(FinalJob(self.index, params), self._keep_model)
        return Work(OuterJob(self.index, params, split), partial(self._tested.__setitem__, split))

    def _keep_model(self, answer: Any) -> None:
        self.result.fitted, self.result.exhibits = answer

    def _counted(self, work: Work) -> Work:
        def done(answer: Any) -> None:
            self._unanswered -= 1
            if not isinstance(answer, Failure):
                work.done(answer)
            elif not work.optional:
                self.result.error = self.result.error or answer.cause
            self._finish_if_done()

        self._unanswered += 1
        return replace(work, done=done)

    def _finish_if_done(self) -> None:
        failed = self.result.error is not None
        if self._finished or self._unanswered or self.extra_work or (self._unissued and not failed):
            return
        for sweep in self.sweeps:
            sweep.stop()
        self._finished = True
        if self.sweeps:
            self.result.search = self.sweeps[-1].study.summary(self.sweeps[-1].budget)
        if not failed:
            entry, tested = self.entry, [self._tested[split] for split in sorted(self._tested)]
            self.result.evaluation = evaluate(entry.task, entry.plan, entry.recipe.metric, tested)
        self.on_finish()
