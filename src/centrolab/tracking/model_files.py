"""The stored form of a model: `model.json` for its columns and classes, skops for what was fitted.

Every later release must open what this one writes. That includes the module, name and attributes
of each class in the skops file; tests/tracking/stored_models holds a model of each format.
"""

import json
import logging
import re
import warnings
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
import skops.io
from sklearn.exceptions import InconsistentVersionWarning

from centrolab import __version__
from centrolab.data.schema import Column, Schema
from centrolab.data.target import Target
from centrolab.errors import UserError
from centrolab.evaluation.model import TableModel
from centrolab.tracking.trust import find_type, how_to_trust, is_trusted

log = logging.getLogger(__name__)

FORMAT = 1
DESCRIPTION, FITTED = "model.json", "predictor.skops"
LOADER = "centrolab_loader"  # the module through which MLflow opens a model


def write_model(model: TableModel, folder: Path) -> set[str]:
    """Write the two files, and return the modules that define the types in them."""
    description = {
        "format": FORMAT,
        "written_by": f"centrolab {__version__}",
        "columns": [vars(column) for column in model.schema.columns],
        "fold_case": model.schema.fold_case,
        "classes": model.classes,
        "target": model.target and asdict(model.target),
        "sampling_rate": model.sampling_rate,
        "background": np.where(np.isnan(model.background), None, model.background),  # type: ignore[call-overload]
    }
    text = json.dumps(description, default=lambda array: array.tolist())
    (folder / DESCRIPTION).write_text(text, encoding="utf-8")
    try:
        skops.io.dump(model.predictor, folder / FITTED, compression=ZIP_DEFLATED, compresslevel=1)
        _check_storable(folder / FITTED)
    except UserError:
        raise
    except Exception as error:  # an estimator can hold anything, and fail in any way
        raise UserError(
            f"The model cannot be stored without pickle ({error}). Its fitted state must be "
            "arrays, lists, dicts, numbers, text and other estimators."
        ) from error
    with ZipFile(folder / FITTED) as archive:
        return set(re.findall(r'"__module__": "([\w.]+)"', archive.read("schema.json").decode()))


def _check_storable(file: Path) -> None:
    """The package of an estimator that the user configured may be stored. Opening needs consent."""
    held = skops.io.get_untrusted_types(file=file)
    if not (unlisted := [name for name in held if not is_trusted(name)]):
        return
    chosen = {name.split(".")[0] for name in unlisted if hasattr(find_type(name), "fit")}
    if nameless := [name for name in unlisted if find_type(name) is None or "__main__" in name]:
        raise UserError(
            f"The model cannot be stored: another process could not import {nameless[0]}. "
            "Define it at the top level of a module."
        )
    if strange := [name for name in unlisted if name.split(".")[0] not in chosen]:
        raise UserError(
            f"The model cannot be stored: {strange[0]} is not a trusted type. "
            + how_to_trust(unlisted)
        )
    skops.io.load(file, trusted=held)
    _say_once(f"The model holds types that are opened only on request. {how_to_trust(unlisted)}")


@cache
def _say_once(message: str) -> None:
    log.info("%s", message)


def is_centrolab_model(folder: Path) -> bool:
    return re.search(rb"(?m)^ +centrolab:", (folder / "MLmodel").read_bytes()) is not None


def read_model(folder: Path) -> TableModel:
    try:
        described = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
        if described["format"] > FORMAT:
            raise UserError(
                f"The model has format {described['format']}, from {described['written_by']}. "
                f"This release reads up to format {FORMAT}: upgrade centrolab."
            )
        return TableModel(
            Schema([Column(**column) for column in described["columns"]], described["fold_case"]),
            _read_fitted(folder / FITTED),
            described["classes"],
            np.array(described["background"], dtype=float),
            described["sampling_rate"],
            described["target"] and _target(**described["target"]),
        )
    except ModuleNotFoundError as error:
        raise UserError(
            f"The model needs the module {error.name!r}. Install it, or put it on PYTHONPATH."
        ) from error
    except (OSError, BadZipFile, json.JSONDecodeError, KeyError) as error:
        raise UserError(f"The model in {folder} is damaged or incomplete: {error}") from error


def _target(costs: Any, **fields: Any) -> Target:
    return Target(costs=None if costs is None else np.array(costs), **fields)


def _read_fitted(file: Path) -> Any:
    held = skops.io.get_untrusted_types(file=file)
    if unlisted := [name for name in held if not is_trusted(name)]:
        raise UserError(f"The model holds types that are not trusted. {how_to_trust(unlisted)}")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        predictor = skops.io.load(file, trusted=held)
    for warning in caught:  # one for each tree of a forest
        if isinstance(warning.message, InconsistentVersionWarning):
            _say_once(
                f"The model was fitted with scikit-learn {warning.message.original_sklearn_version}"
                "; its requirements.txt lists the versions that reproduce it exactly."
            )
    return predictor
