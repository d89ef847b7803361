"""From what a user calls a model to its folder on this machine."""

import logging
import re
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mlflow.artifacts import download_artifacts
from mlflow.exceptions import MlflowException

from centrolab.credentials import redact
from centrolab.errors import UserError, nearest
from centrolab.tracking.registry import CHAMPION, Version, aliases, get_version, newest_number
from centrolab.tracking.store import Store, open_store

log = logging.getLogger(__name__)

_LOGGED = re.compile(r"models:/(m-[0-9a-f]{32})/?")
_REGISTERED = re.compile(
    r"(?:models:/)?(?P<name>[^/@:]+)(?:@(?P<alias>[\w-]+)|/(?P<number>\d{1,9}|latest))?/?"
)
_OF_RUN = re.compile(r"runs:/+(\w+)/?(.*?)/?")


def fetch_model(model: str, tracking_uri: str | None, scratch: Path) -> Path:
    """The folder of a registered model or a model URI. What is remote is copied into `scratch`."""
    if _OF_RUN.fullmatch(model) or model.startswith(("models:", "mlflow-artifacts:")):
        with open_store(tracking_uri, create=False) as store:
            return local_folder(_location(store, model), store, scratch)
    if _REGISTERED.fullmatch(model) and not model.startswith((".", "~")):
        with open_store(tracking_uri, create=False) as store:
            return local_folder(_registered(store, model).location, store, scratch)
    return local_folder(model, None, scratch)


def local_folder(location: str, store: Store | None, scratch: Path) -> Path:
    if location.startswith("file:"):
        folder = Path(url2pathname(urlsplit(location).path))
    elif not re.match(r"[a-z][\w+.-]+:/", location):
        folder = Path(location).expanduser()
    else:
        try:
            copy = mkdtemp(dir=scratch)
            uri = store.uri if store else None
            folder = Path(download_artifacts(location, dst_path=copy, tracking_uri=uri))
        except (MlflowException, ImportError) as error:
            raise UserError(redact(f"Cannot fetch the model {location}: {error}")) from None
    if not (folder / "MLmodel").is_file():
        raise UserError(f"There is no model at {redact(location)}: it has no MLmodel file.")
    return folder


def _location(store: Store, uri: str) -> str:
    try:
        if logged := _LOGGED.fullmatch(uri):
            return store.client.get_logged_model(logged[1]).artifact_location
        if of_run := _OF_RUN.fullmatch(uri):
            return _location_in_run(store, *of_run.groups())
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        raise UserError(f"The store at {redact(store.uri)} has no {uri}.") from None
    return _registered(store, uri).location if uri.startswith("models:") else uri


def _location_in_run(store: Store, run_id: str, name: str) -> str:
    """`model` names the run's newest model, whatever it is called."""
    run = store.client.get_run(run_id)
    found = store.client.search_logged_models(
        [run.info.experiment_id], f"source_run_id = '{run.info.run_id}'"
    )
    ready = [model for model in found if model.status == "READY"]
    for model in sorted(ready, key=lambda each: (each.name != name, -each.creation_timestamp)):
        if name in (model.name, "model", ""):
            return model.artifact_location
    return f"{run.info.artifact_uri}/{name}"


def _registered(store: Store, model: str) -> Version:
    if not (parts := _REGISTERED.fullmatch(model)):
        raise UserError(f"{model!r} is no model URI. Write models:/NAME/3 or models:/NAME@alias.")
    name, alias, number = parts.groups()
    known = aliases(store, name)
    if alias is not None and alias not in known:
        hint = f" Nearest: {nearest(alias, known)}." if known else ""
        hint = f" `centrolab promote {name}` sets it." if alias == CHAMPION else hint
        raise UserError(f"The model {name!r} has no alias {alias!r}.{hint}")
    if number is not None and number != "latest":
        return get_version(store, name, int(number))
    if number is None and (alias := alias or CHAMPION) in known:
        version, why = get_version(store, name, known[alias]), alias
    else:
        version = get_version(store, name, newest_number(store, name))
        why = "the newest" if number else "the newest; there is no champion yet"
    log.info("Using %s (%s).", version, why)
    return version
