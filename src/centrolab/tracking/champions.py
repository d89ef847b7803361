"""The `champion` alias, and the history of its moves, kept as tags of the registered model."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Literal

from mlflow.exceptions import MlflowException

from centrolab.errors import UserError
from centrolab.tracking.registry import (
    CHAMPION,
    aliases,
    create_if_absent,
    find_version,
    registered_model,
)
from centrolab.tracking.store import Store

_HISTORY = "history."
# The lock is held for a few calls. One that stays this long belongs to a process that was killed.
ABANDONED_SECONDS = 30.0


@dataclass
class Move:
    action: Literal["promote", "rollback"]
    version: int
    previous: int | None
    evidence: str = ""
    forced: bool = False
    objections: list[str] = field(default_factory=list)  # what --force overrode
    time: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))


def history(store: Store, name: str) -> list[Move]:
    tags = registered_model(store, name).tags
    return [Move(**json.loads(tags[key])) for key in sorted(tags) if key.startswith(_HISTORY)]


def move_champion(store: Store, name: str, move: Move) -> bool:
    """Make the move, unless the champion is no longer `move.previous`."""
    with _locked(store, name):
        if aliases(store, name).get(CHAMPION) != move.previous:
            return False
        _record(store, name, move)
        if move.forced:
            reasons = "; ".join(move.objections)
            store.client.set_model_version_tag(name, str(move.version), "forced", reasons)
    return True


def restore_champion(store: Store, name: str) -> Move:
    with _locked(store, name):
        if (champion := aliases(store, name).get(CHAMPION)) is None:
            raise UserError(f"The model {name!r} has no champion to roll back.")
        for number in reversed(_succession(history(store, name))):
            if number != champion and find_version(store, name, number):
                move = Move("rollback", number, champion)
                _record(store, name, move)
                return move
    raise UserError(f"The model {name!r} had no champion before version {champion}.")


def _succession(moves: list[Move]) -> list[int]:
    """The champions that were not rolled back, the oldest first."""
    line: list[int] = []
    for move in moves:
        if move.previous is not None and line[-1:] != [move.previous]:
            line.append(move.previous)  # the alias was set by hand
        if move.action == "promote":
            line.append(move.version)
        else:
            while line and line[-1] != move.version:
                line.pop()
    return line


def _record(store: Store, name: str, move: Move) -> None:
    """The alias moves first: a kill in between then looks like a move made by hand."""
    keys = [key for key in registered_model(store, name).tags if key.startswith(_HISTORY)]
    number = max((int(key.removeprefix(_HISTORY)) for key in keys), default=0) + 1
    store.client.set_registered_model_alias(name, CHAMPION, str(move.version))
    store.client.set_registered_model_tag(name, f"{_HISTORY}{number:05}", json.dumps(asdict(move)))


@contextmanager
def _locked(store: Store, name: str) -> Iterator[None]:
    """A lock that holds across machines: the registry lets only one caller create a name."""
    lock, first_seen = f"{name} (lock)", dict[int, float]()
    while True:
        try:
            if create_if_absent(store, lock):
                break
            created = store.client.get_registered_model(lock).creation_timestamp
            since = first_seen.setdefault(created, time.monotonic())
            if time.monotonic() - since > ABANDONED_SECONDS:
                store.client.delete_registered_model(lock)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":  # else it was just released
                raise
        time.sleep(0.05)
    try:
        yield
    finally:
        store.client.delete_registered_model(lock)
