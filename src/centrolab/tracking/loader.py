"""What MLflow imports to open a centrolab model. Each model has a copy: centrolab_loader.py."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def _load_pyfunc(folder: str) -> Any:
    # The bundled part of centrolab must not hide an installed whole.
    if find_spec("centrolab") is None:
        sys.path.append(str(Path(folder).resolve() / "code" / "centrolab.zip"))
    from centrolab.tracking.model_files import read_model
    from centrolab.tracking.pyfunc import ServedModel

    return ServedModel(read_model(Path(folder)))
