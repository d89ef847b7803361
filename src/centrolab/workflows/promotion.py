"""`promote` and `rollback`: move the champion only on evidence, and keep the way back."""

import logging
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from centrolab.errors import UserError
from centrolab.evaluation.metrics import TIMINGS, direction
from centrolab.evaluation.model import TableModel
from centrolab.evaluation.scorecard import Scorecard
from centrolab.tracking import examples
from centrolab.tracking.champions import Move, move_champion, restore_champion
from centrolab.tracking.model_files import is_centrolab_model, read_model
from centrolab.tracking.registry import (
    CHALLENGER,
    CHAMPION,
    Version,
    aliases,
    get_version,
    logged_scores,
    newest_number,
)
from centrolab.tracking.sources import local_folder
from centrolab.tracking.store import Store, open_store
from centrolab.workflows.inputs import InputFile, Needs, read_chunks

log = logging.getLogger(__name__)

_ROUNDING = 1e-9
_GIVE_TEST = "give a labelled --test FILE"


class _Objection(Exception):
    """A reason not to promote, which --force can override."""


@dataclass
class _Opened:
    version: Version
    folder: Path
    model: TableModel


@dataclass
class _Review:
    evidence: str = ""
    objections: list[str] = field(default_factory=list)


def promote(
    name: str,
    number: int | None = None,
    test: InputFile | None = None,
    force: bool = False,
    tracking_uri: str | None = None,
) -> Move | None:
    """Make a version, by default the challenger, the champion. None if it already is."""
    with open_store(tracking_uri, create=False) as store, TemporaryDirectory() as scratch:
        if number is None:
            number = aliases(store, name).get(CHALLENGER) or newest_number(store, name)
        candidate = get_version(store, name, number)
        while (previous := aliases(store, name).get(CHAMPION)) != number:
            champion = None if previous is None else get_version(store, name, previous)
            review = _review(store, candidate, champion, test, Path(scratch))
            if review.objections and not force:
                listed = "; ".join(review.objections)
                raise UserError(f"{candidate} is not promoted: {listed}.\n--force overrides this.")
            forced = bool(review.objections)
            move = Move("promote", number, previous, review.evidence, forced, review.objections)
            if move_champion(store, name, move):
                return move
            log.info("The champion changed meanwhile; checking against the new one.")
    return None


def rollback(name: str, tracking_uri: str | None = None) -> Move:
    with open_store(tracking_uri, create=False) as store:
        return restore_champion(store, name)


def _review(
    store: Store,
    candidate: Version,
    champion: Version | None,
    test: InputFile | None,
    scratch: Path,
) -> _Review:
    review = _Review()
    try:
        new = _open(store, candidate, scratch)
        review.objections += _faults_in_new_process(new.folder)
        if champion is not None:
            old = _open(store, champion, scratch)
            _check_inputs(new, old)
            review.evidence, is_worse = _compare(store, new, old, test)
            review.objections += [f"it is worse: {review.evidence}"] if is_worse else []
        elif test is not None:
            metric = candidate.tags.get("metric", "")
            score = _score_file(new, new, metric, test)
            review.evidence = f"{metric} {score:.4f} on {Path(test.path).name}"
    except _Objection as objection:
        review.objections.append(str(objection))
    review.objections = [each.rstrip(".")[:500] for each in review.objections]
    return review


def _open(store: Store, version: Version, scratch: Path) -> _Opened:
    try:
        folder = local_folder(version.location, store, scratch)
        if not is_centrolab_model(folder):
            raise UserError("centrolab did not make it")
        return _Opened(version, folder, read_model(folder))
    except UserError as error:
        raise _Objection(f"version {version.number} does not load: {error}") from error


def _faults_in_new_process(folder: Path) -> list[str]:
    command = [sys.executable, "-P", "-m", examples.__name__, str(folder)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode < 0:
        return [f"it crashes a new process with signal {-done.returncode}"]
    return (done.stderr.splitlines()[-1:] or ["it does not load"]) if done.returncode else []


def _check_inputs(new: _Opened, old: _Opened) -> None:
    if new.model.sampling_rate != old.model.sampling_rate:
        raise _Objection("it reads signals at another sampling rate than the champion")
    try:
        new.model.predict_matrix(new.model.schema.matrix(examples.read_example(old.folder))[0])
    except UserError as error:
        raise _Objection(f"it does not accept the champion's input columns: {error}") from error


def _compare(store: Store, new: _Opened, old: _Opened, test: InputFile | None) -> tuple[str, bool]:
    """Both scores in words, and whether the new one is worse. The champion's metric decides."""
    metric = old.version.tags.get("metric", "")
    if new.model.target is None or old.model.target is None:
        raise _Objection("a cluster model has no score to compare")
    if test is not None:
        ours, theirs = (_score_file(each, old, metric, test) for each in (new, old))
        where = Path(test.path).name
    else:
        ours, theirs = _logged_scores(store, new, old, metric)
        where = "the same data and folds"
    evidence = f"{metric} {ours:.4f} against the champion's {theirs:.4f} on {where}"
    return evidence, direction(metric) * (ours - theirs) < -_ROUNDING


def _logged_scores(store: Store, new: _Opened, old: _Opened, metric: str) -> list[float]:
    for tag, what in (("data_fingerprint", "data"), ("splits_fingerprint", "folds")):
        if new.version.tags.get(tag, "") != old.version.tags.get(tag):
            raise _Objection(f"it was scored on other {what} than the champion; {_GIVE_TEST}")
    costs = [getattr(each.model.target, "costs", None) for each in (new, old)]
    if metric == "expected_cost" and not np.array_equal(*costs):  # type: ignore[arg-type]
        raise _Objection(f"it was scored with other costs than the champion; {_GIVE_TEST}")
    scores = [logged_scores(store, each.version.tags["model_uri"]) for each in (new, old)]
    if not all(metric in each for each in scores):
        raise _Objection(f"it has no {metric}, which the champion is judged by; {_GIVE_TEST}")
    return [each[metric] for each in scores]


def _score_file(scored: _Opened, judge: _Opened, metric: str, test: InputFile) -> float:
    """By the classes and costs of `judge`."""
    if (target := judge.model.target) is None or metric in TIMINGS:
        raise _Objection(f"version {judge.version.number} has no metric that labels can give")
    needs, card = Needs.of(scored.model), Scorecard(target, judge.model.schema.fold_case)
    needs.target = target.name
    for chunk in read_chunks(test, needs, keep=[]):
        if target.name not in chunk.rows:
            raise UserError(f"{test.path} lacks the target column {target.name!r}.")
        card.add(chunk.rows[target.name], scored.model.predict(chunk.rows))
    if card.unknown == card.labelled or metric not in (scores := card.scores()):
        raise UserError(f"{test.path} has too few of the model's classes to measure {metric}.")
    return scores[metric]
