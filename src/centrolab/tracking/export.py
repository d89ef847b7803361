"""A model's folder, with a Dockerfile that MLflow generates."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.models.flavor_backend_registry import get_flavor_backend

from centrolab.errors import UserError


def export_folder(model: Path, destination: Path) -> None:
    """The destination appears whole or not at all."""
    final = destination.expanduser().resolve()
    try:
        if final.exists() and (not final.is_dir() or any(final.iterdir())):
            raise UserError(f"{destination} is not empty. Name a new folder, or remove this one.")
        final.parent.mkdir(parents=True, exist_ok=True)
        dockerfile = _dockerfile(model)
        with TemporaryDirectory(dir=final.parent, prefix=".export") as scratch:
            draft = Path(scratch) / "model"
            shutil.copytree(model, draft, ignore=shutil.ignore_patterns("__pycache__", ".export*"))
            draft.chmod(final.parent.stat().st_mode & 0o755)  # a downloaded folder is private
            (draft / "Dockerfile").write_text(dockerfile)
            if final.exists():  # it may be someone's working directory
                for entry in draft.iterdir():
                    entry.replace(final / entry.name)
            else:
                draft.replace(final)
    except OSError as error:
        raise UserError(f"Cannot write {destination}: {error.strerror or error}.") from error


def _dockerfile(model: Path) -> str:
    with TemporaryDirectory() as scratch:
        copy = str(shutil.copytree(model, Path(scratch) / "model"))  # MLflow misreads % in a path
        backend = get_flavor_backend(copy, docker_build=True, env_manager="local")
        if backend is None:
            raise UserError("MLflow can make no Dockerfile for this model: it is not a pyfunc.")
        backend.generate_dockerfile(copy, scratch)
        text = (Path(scratch) / "Dockerfile").read_text()
    # The exported folder is the model itself, and so the build context.
    steps = ["ENV MLFLOW_DISABLE_TELEMETRY=true", "COPY . /opt/ml/model"]
    listed = model / "requirements.txt"
    if listed.exists() and "lightgbm" in listed.read_text():
        # MLflow adds the library that LightGBM links to only for its own LightGBM flavour.
        steps.insert(0, "RUN apt-get install -y --no-install-recommends libgomp1")
    return re.sub(r"(?m)^COPY \S+ /opt/ml/model$", "\n".join(steps), text)
