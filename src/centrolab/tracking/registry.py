"""Registered models: their names, and versions that say where they came from."""

import re
from dataclasses import dataclass
from typing import Any

from mlflow.entities.model_registry import RegisteredModel
from mlflow.exceptions import MlflowException

from centrolab.errors import UserError, nearest
from centrolab.tracking.store import Store

CHAMPION, CHALLENGER = "champion", "challenger"
_LINEAGE = ("data", "model", "data_fingerprint", "splits_fingerprint", "metric", "scored_on")
_MAX_DESCRIPTION = 5000


@dataclass
class Version:
    name: str
    number: int
    location: str  # the URI of its folder
    tags: dict[str, str]

    def __str__(self) -> str:
        return f"{self.name} version {self.number}"


def check_model_name(name: str) -> None:
    """MLflow registers names such as `a@b`, and then cannot load them."""
    if not re.fullmatch(r"\w[\w.-]{0,119}", name) or re.fullmatch(r"m-[0-9a-f]{32}", name):
        raise UserError(
            f"A model cannot be called {name!r}. Use up to 120 letters, digits and _ . - "
            "with a letter or digit first."
        )


def create_if_absent(store: Store, name: str) -> bool:
    """Whether this call made the registered model. Of several at once, exactly one does."""
    try:
        store.client.create_registered_model(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
        return False
    return True


def register_version(store: Store, name: str, model_uri: str, card: str) -> int:
    """Make the logged model the newest version of `name`, and its challenger."""
    check_model_name(name)
    client = store.client
    logged = client.get_logged_model(model_uri.removeprefix("models:/"))
    run = client.get_run(str(logged.source_run_id))
    tags = {key: run.data.tags[key] for key in _LINEAGE if key in run.data.tags}
    tags |= {"model_uri": model_uri, "config": f"runs:/{run.info.run_id}/config.yaml"}
    # The run's own score may be that of a later model, since a resumed sweep reuses its run.
    if (score := logged_scores(store, model_uri).get(tags.get("metric", ""))) is not None:
        tags["score"] = repr(score)
    create_if_absent(store, name)
    created = client.create_model_version(
        name,
        logged.artifact_location,  # MLflow would look a models:/ URI up in its global store
        run.info.run_id,
        tags,
        description=card[:_MAX_DESCRIPTION],
        model_id=logged.model_id,
    )
    client.set_registered_model_alias(name, CHALLENGER, created.version)
    return int(created.version)


def logged_scores(store: Store, model_uri: str) -> dict[str, float]:
    logged = store.client.get_logged_model(model_uri.removeprefix("models:/"))
    return {metric.key: metric.value for metric in logged.metrics or []}


def registered_model(store: Store, name: str) -> RegisteredModel:
    try:
        return store.client.get_registered_model(name)
    except MlflowException as error:
        if error.error_code not in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
            raise
    names = [each.name for each in store.client.search_registered_models(max_results=1000)]
    hint = f"Nearest: {nearest(name, names)}." if names else "`--register NAME` makes one."
    raise UserError(f"There is no registered model {name!r}. {hint}")


def aliases(store: Store, name: str) -> dict[str, int]:
    return {alias: int(number) for alias, number in registered_model(store, name).aliases.items()}


def newest_number(store: Store, name: str) -> int:
    latest: Any = registered_model(store, name).latest_versions
    if not latest:
        raise UserError(f"The model {name!r} has no versions left; register a new one.")
    return max(int(version.version) for version in latest)


def find_version(store: Store, name: str, number: int) -> Version | None:
    try:
        found = store.client.get_model_version(name, str(number))
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None
    location = store.client.get_model_version_download_uri(name, str(number))
    return Version(name, number, location, found.tags)


def get_version(store: Store, name: str, number: int) -> Version:
    newest = newest_number(store, name)
    if not 0 < number <= newest or (version := find_version(store, name, number)) is None:
        raise UserError(f"The model {name!r} has no version {number}; its newest is {newest}.")
    return version
