"""Open a stored model by any name that a user may call it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from centrolab.errors import UserError
from centrolab.evaluation.model import TableModel
from centrolab.tracking.model_files import is_centrolab_model, read_model

if TYPE_CHECKING:
    from centrolab.tracking.foreign import ForeignModel

log = logging.getLogger(__name__)


@contextmanager
def model_folder(model: str | Path, tracking_uri: str | None) -> Iterator[Path]:
    """A registered name goes before a folder of the same name, which may be an old export."""
    is_folder = (Path(str(model)[:1000]) / "MLmodel").is_file()
    if is_folder and (isinstance(model, Path) or Path(model).name != model):
        yield Path(model)  # with no need to import MLflow
        return
    from centrolab.tracking.sources import fetch_model

    with TemporaryDirectory() as scratch:
        folder = Path(model)
        with suppress(*([UserError] if is_folder else [])):
            folder = fetch_model(str(model), tracking_uri, Path(scratch))
        if folder == Path(model):
            log.info("Using the model in the folder %s.", model)
        yield folder


def open_folder(folder: Path) -> "TableModel | ForeignModel":
    if is_centrolab_model(folder):
        return read_model(folder)
    from centrolab.tracking.foreign import ForeignModel

    return ForeignModel(folder)


def load_model(model: str | Path, tracking_uri: str | None = None) -> "TableModel | ForeignModel":
    """Open `NAME`, `NAME@alias`, `NAME/3`, a model's folder or any MLflow model URI.

    The result's `predict` takes a DataFrame, and returns one with a `prediction` column and a
    `probability_<class>` column per class.
    """
    with model_folder(model, tracking_uri) as folder:
        return open_folder(folder)
