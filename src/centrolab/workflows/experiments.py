"""`train`, `tune` and `compare`: one workflow, with a search of a different size in each."""

import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from centrolab.config.compose import Request, compose_runs
from centrolab.data.builtin import BUILTIN_NAMES
from centrolab.data.options import DataOptions
from centrolab.errors import UserError
from centrolab.evaluation.results import Outcome
from centrolab.reports.card import model_card
from centrolab.reports.page import render_report
from centrolab.tracking.registry import check_model_name, register_version
from centrolab.tracking.runs import Run
from centrolab.tracking.store import Store, open_store
from centrolab.workflows.boards import make_boards
from centrolab.workflows.contest import hold_contest
from centrolab.workflows.verdict import judge

Data: TypeAlias = pd.DataFrame | str | Path | None


def run_request(
    request: Request,
    frame: pd.DataFrame | None = None,
    register: str | None = None,
    fresh: bool = False,
) -> Outcome:
    started = time.time()
    if register is not None:
        check_model_name(register)
    runs = compose_runs(request)
    boards = make_boards(request.command, runs, frame)
    config = runs[0].config
    with open_store(config.tracking.uri) as store:
        logged = hold_contest(request.command, boards, store, fresh, started)
        outcome = judge(request.command, boards, config.paper)
        if register is not None:
            _register_winners(store, outcome, register)
        _publish(store, outcome, logged)
    return outcome


def _register_winners(store: Store, outcome: Outcome, name: str) -> None:
    """Each data set needs a name of its own, since a name's versions must be interchangeable."""
    several = len({ranking.task.name for ranking in outcome.rankings}) > 1
    for ranking in outcome.rankings:
        if ranking.best is not None and ranking.best.model_uri is not None:
            full_name = (
                f"{name}-{re.sub(r'[^A-Za-z0-9_-]', '_', ranking.task.name)}" if several else name
            )
            version = register_version(
                store, full_name, ranking.best.model_uri, model_card(ranking)
            )
            ranking.best.registered_as = f"{full_name}/{version}"


def _publish(store: Store, outcome: Outcome, logged: dict[str, Run]) -> None:
    """Write the report, and log it to each winner's run."""
    page = render_report(outcome)
    outcome.report = store.save_report(outcome.command, page)
    for ranking in outcome.rankings:
        for place, result in enumerate(ranking.results, 1):
            if result.run_id is not None and result.error is None:
                standing = "best" if place == 1 else "tied" if result.tied_with_best else "worse"
                logged[result.run_id].log(tags={"rank": place, "standing": standing})
        if ranking.best is not None and ranking.best.run_id is not None:
            logged[ranking.best.run_id].log_files({"report.html": page})


def _call(
    command: str,
    data: Data,
    target: str | None,
    model: str | Sequence[str] | None = None,
    overrides: Sequence[str] = (),
    register: str | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    config_dir: str | Path | None = None,
    **columns: Any,
) -> Outcome:
    overrides = [overrides] if isinstance(overrides, str) else list(overrides)
    if model is not None:
        overrides.insert(0, f"model={model if isinstance(model, str) else ','.join(model)}")
    for key in columns.keys() - vars(DataOptions()).keys():
        raise UserError(f"{command}() has no argument {key!r}; settings go in overrides=[...].")
    given = {f"data.{key}": value for key, value in columns.items()}
    given |= {"data.target": None if target is None else str(target), "executor.jobs": jobs}
    frame = data if isinstance(data, pd.DataFrame) else None
    is_builtin = isinstance(data, str) and data in BUILTIN_NAMES and not Path(data).exists()
    if is_builtin:
        overrides.insert(0, f"data={data}")
    elif frame is None and data is not None:
        given["data.path"] = str(data)
    own_table = data is not None and not is_builtin
    request = Request(command, overrides, given, own_table, config_dir=config_dir)
    outcome = run_request(request, frame, register, fresh)
    if failed := all_failed(outcome):
        raise failed
    return outcome


def all_failed(outcome: Outcome) -> UserError | None:
    if any(result.error is None for result in outcome.results):
        return None
    if not outcome.results:
        return UserError("Every model was left out as too slow; model.max_rows=null keeps them.")
    return UserError(f"{outcome.results[0].label} failed: {outcome.results[0].error}")


def compare(data: Data = None, target: str | None = None, **options: Any) -> Outcome:
    """Tune, score and rank several models on the same nested splits.

    `data` is a DataFrame, a path or the name of a built-in set. `options` are `model` (a name or a
    list), `overrides` (Hydra's, as a list), `register`, `jobs`, `fresh`, `config_dir`, and any key
    of the config's `data` section, such as `group`, `drop` or `costs`.
    """
    return _call("compare", data, target, **options)


def tune(data: Data = None, target: str | None = None, **options: Any) -> Outcome:
    """Search one model's settings, and score the best on held-out rows. See `compare`."""
    return _call("tune", data, target, **options)


def train(data: Data = None, target: str | None = None, **options: Any) -> Outcome:
    """Cross-validate fixed settings, and fit them to all rows. See `compare`."""
    return _call("train", data, target, **options)
