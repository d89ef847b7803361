"""Sort a command's runs into leaderboards: one task, one plan and one metric each."""

import logging
import math
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd
import pyarrow

from centrolab.config.compose import Run
from centrolab.config.estimators import build_recipe, build_space, estimator_section
from centrolab.config.schema import Config
from centrolab.data.task import Task, fingerprint, make_task
from centrolab.errors import UserError
from centrolab.evaluation.jobs import Entry
from centrolab.evaluation.metrics import check_metric
from centrolab.evaluation.results import ModelResult
from centrolab.evaluation.space import Space
from centrolab.evaluation.splits import USUAL_WIDTH, Plan, make_plan
from centrolab.search.distributions import as_grid

log = logging.getLogger(__name__)


@dataclass
class Candidate:
    """A model on a board. `entry` is None if it could not be built; `result.error` says why."""

    config: Config
    result: ModelResult
    entry: Entry | None = None
    space: Space = field(default_factory=dict)
    objectives: list[str] = field(default_factory=list)
    key: str = ""  # equal only for runs whose trials mean the same


@dataclass
class Board:
    label: str
    task: Task
    plan: Plan
    metric: str
    candidates: list[Candidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def make_boards(command: str, runs: list[Run], frame: pd.DataFrame | None) -> list[Board]:
    tasks: dict[str, Task] = {}
    for run in runs:
        if (key := repr(run.config.data)) not in tasks:
            task = tasks[key] = make_task(run.config.data, frame)
            for note in task.notes:
                log.info("%s: %s", task.name, note)
    pyarrow.default_memory_pool().release_unused()  # what reading took; the workers need it
    all_have_costs = all(task.target.costs is not None for task in tasks.values())

    boards: dict[str, Board] = {}
    for run in runs:
        config, task = run.config, tasks[repr(run.config.data)]
        config.tune.metric = metric = config.tune.metric or (
            "expected_cost" if all_have_costs else "balanced_accuracy"
        )
        _check_fits_task(config, task)
        searching = bool(config.tune.trials)
        key = repr((config.data, config.cv, config.seed, metric, searching))
        of_board = {
            k: v for k, v in run.variant.items() if k.split(".")[0] in ("data", "cv", "seed")
        }
        if key not in boards:
            plan = make_plan(
                task, config.cv, config.seed, searching=searching, nested=command == "compare"
            )
            boards[key] = Board(_label(task.name, of_board), task, plan, metric)
        of_model = {
            k.removeprefix("model."): v for k, v in run.variant.items() if k not in of_board
        }
        _enter(boards[key], command, config, _label(config.model["name"], of_model), len(runs) > 1)
    return list(boards.values())


def _label(name: str, variant: dict[str, Any]) -> str:
    return " ".join([name, *(f"{key}={value}" for key, value in variant.items())])


def _check_fits_task(config: Config, task: Task) -> None:
    tune = config.tune
    for metric in filter(None, (tune.metric, tune.second_metric)):
        check_metric(metric, task.target)
    if tune.second_metric and (tune.prune or tune.sampler in ("cmaes", "pso")):
        raise UserError(
            "tune.second_metric works with tpe, nsga2, random or grid, without pruning."
        )
    if config.decision.threshold is not None and task.target.positive is None:
        raise UserError(f"decision.threshold needs two classes; {task.name} has more.")


def _is_hopeless(board: Board, config: Config) -> bool:
    """Such a model's cost grows with the width and the square of the rows."""
    width = board.task.schema.width(config.preprocess.max_categories)
    limit = config.model.get("max_rows") or math.inf
    return len(board.plan.final_rows) > limit * min(1, math.sqrt(USUAL_WIDTH / width))


def _enter(board: Board, command: str, config: Config, label: str, has_rivals: bool) -> None:
    if command == "compare" and has_rivals and _is_hopeless(board, config):
        note = f"{label} is left out as too slow for this table (model.max_rows=null keeps it)."
        board.notes.append(note)
        log.info("%s: %s", board.label, note)
        return
    candidate = Candidate(config, ModelResult(board.task.name, config.model["name"], label))
    board.candidates.append(candidate)
    try:
        recipe = build_recipe(config, board.metric)
        space = build_space(config, recipe.estimator) if config.tune.trials else {}
    except UserError as error:
        if not has_rivals:
            raise
        candidate.result.error = str(error)
        return
    tune, task, plan = config.tune, board.task, board.plan
    candidate.space = as_grid(space, tune.grid_points) if tune.sampler == "grid" else space
    candidate.objectives = [board.metric, *filter(None, [tune.second_metric])]
    settings = recipe.estimator.get_params()
    candidate.result.params = {
        name: value for name, value in estimator_section(config.model).items() if name != "_target_"
    } | {name: settings[name] for name in space}

    searched_rows = [rows for search in plan.searches for split in search for rows in split]
    folds = (config.preprocess, config.select, config.resample, config.seed)
    folds_key = fingerprint(task.fingerprint, task.groups, *searched_rows, *folds)
    candidate.entry = Entry(task, plan, recipe, folds_key)
    candidate.key = fingerprint(
        command, label, folds_key, plan.fingerprint, asdict(task.target), config.decision,
        estimator_section(config.model), candidate.space, candidate.objectives,
        tune.sampler, tune.sampler_options, tune.prune, tune.window, tune.trial_timeout,
    )  # fmt: skip
