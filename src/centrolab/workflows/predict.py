"""`predict`: from a file of any size to a CSV of answers in the same order."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from centrolab.data.signals import is_record
from centrolab.data.writing import whole_file, write_csv
from centrolab.errors import UserError
from centrolab.evaluation.model import TableModel
from centrolab.evaluation.reasons import check_reasons, reasons
from centrolab.evaluation.scorecard import Scorecard
from centrolab.progress import progress_bar
from centrolab.workflows.inputs import Chunk, InputFile, Needs, read_chunks
from centrolab.workflows.stored import model_folder, open_folder

log = logging.getLogger(__name__)

_ROWS_WITH_REASONS = 2_000  # a row costs hundreds of predictions, and the bar should move
_SHOWN_SCORES = (
    "accuracy", "balanced_accuracy", "f1", "roc_auc", "expected_cost", "mae", "within_one",
    "sensitivity", "specificity",
)  # fmt: skip


def predict_file(
    model_name: str,
    file: InputFile,
    output: Path | None = None,
    keep: Sequence[str] = (),
    reason_count: int | None = None,
    tracking_uri: str | None = None,
) -> None:
    if output is not None and output.resolve() == Path(file.path).resolve():
        raise UserError(f"--output would replace the input {file.path}; name another file.")
    with model_folder(model_name, tracking_uri) as folder:
        model = open_folder(folder)
        if isinstance(model, TableModel):
            count = _predict_own(model, file, output, list(keep), reason_count)
        elif reason_count is not None:
            raise UserError("--reasons needs a model that centrolab made.")
        else:
            chunks = read_chunks(file, Needs(model.inputs, model.text_inputs), list(keep))
            answers = (_joined(each.kept, model.predict(each.rows)) for each in _shown(chunks))
            count = write_csv(answers, output)
    if output is not None:
        log.info("Wrote %s predictions to %s.", f"{count:,}", output)


def _predict_own(
    model: TableModel,
    file: InputFile,
    output: Path | None,
    keep: list[str],
    reason_count: int | None,
) -> int:
    options: dict[str, Any] = {}
    if reason_count is not None:
        check_reasons(model, reason_count)
        options["most_rows"] = _ROWS_WITH_REASONS
    card = model.target and Scorecard(model.target, model.schema.fold_case)

    def answer(chunk: Chunk) -> pd.DataFrame:
        X = model.matrix(chunk.rows)
        answers = model.predict_matrix(X)
        if card and card.target.name in chunk.rows:
            card.add(chunk.rows[card.target.name], answers)
        if reason_count is not None:
            answers = answers.join(reasons(model, X, reason_count))
        return _joined(chunk.kept, answers)

    tables = map(answer, _shown(read_chunks(file, Needs.of(model), keep, **options)))
    if is_record(file.path):
        windows = pd.concat(tables)
        count = write_csv(windows, output)
        _draw_timeline(model, windows, Path(file.path), output)
        return count
    count = write_csv(tables, output)
    if card and card.scored:
        _report_scores(card)
    return count


def _shown(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with progress_bar("Predicting", 1.0, "", bar_format=layout) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(chunk.progress - bar.n)


def _joined(kept: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """A kept column gives way to an answer of the same name."""
    kept = kept.rename(columns={name: f"{name}_input" for name in kept if name in answers})
    return pd.concat([kept, answers.set_axis(kept.index)], axis=1)


def _report_scores(card: Scorecard) -> None:
    scores = card.scores()
    shown = ", ".join(f"{name} {scores[name]:.4f}" for name in _SHOWN_SCORES if name in scores)
    sample = f"a random {card.scored:,} of " if card.scored < card.labelled else ""
    log.info("Against %r on %s%s rows: %s", card.target.name, sample, f"{card.labelled:,}", shown)
    if card.unknown:
        log.info("%d rows have a class that the model does not know: misses.", card.unknown)
    if card.unusable:
        log.info("%d rows are unusable, and are not scored.", card.unusable)


def _draw_timeline(
    model: TableModel, windows: pd.DataFrame, record: Path, output: Path | None
) -> None:
    from centrolab.reports.timeline import timeline_png

    is_beside = output is not None and output.is_file() and output.suffix != ".png"
    path = output.with_suffix(".png") if output and is_beside else f"{record.resolve().stem}.png"
    seconds = len(model.schema.inputs) / (model.sampling_rate or 1)
    with whole_file(path) as stream:
        stream.write(timeline_png(windows, model.classes, model.target, seconds))
    log.info("Timeline: %s", path)
