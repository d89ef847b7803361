"""`predict`, `promote`, `rollback`, `serve`, `export` and `ui`."""

import argparse
import logging
import shlex
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from centrolab.errors import UserError, nearest

if TYPE_CHECKING:
    from centrolab.workflows.inputs import InputFile

log = logging.getLogger(__name__)

_MODEL = "NAME (its champion, else its newest), NAME@alias, NAME/3, a folder or an MLflow model URI"
_FILE_KEYS = ["data.sheet", "data.header", "data.decimal", "data.lead"]


def add_commands(commands: Any) -> None:
    def command(name: str, run: Callable[[Any], None], meaning: str, example: str) -> Any:
        parser = commands.add_parser(
            name, help=meaning, description=meaning, epilog=f"example: centrolab {name} {example}"
        )
        parser.set_defaults(run=partial(_run, run))
        parser.add_argument(
            "--tracking-uri", dest="tracking.uri", metavar="URI", help="the store (default: mlruns)"
        )
        parsers.append(parser)
        return parser.add_argument

    parsers: list[Any] = []
    add = command("predict", _predict, "predict a file's rows", "loans new.csv --keep id")
    add("model", metavar="MODEL", help=_MODEL)
    add("file", metavar="FILE", help="a table, or a WFDB record")
    add("--output", "-o", type=Path, metavar="OUT", help="a CSV file (default: standard output)")
    add("--keep", action="append", metavar="COL", help="carry a column through (repeatable)")
    add("--reasons", type=int, metavar="N", help="name the N columns that weighed most")
    _add_file_options(add)

    add = command("promote", _promote, "make a version the champion", "loans --test recent.csv")
    add("name", metavar="NAME", help="a registered model")
    add("--version", type=int, metavar="N", help="the version (default: the challenger)")
    add("--test", dest="file", metavar="FILE", help="compare with the champion on these rows")
    add("--force", action="store_true", help="promote though a check fails; this is recorded")
    _add_file_options(add)

    add = command("rollback", _rollback, "restore the previous champion", "loans")
    add("name", metavar="NAME", help="a registered model")

    add = command("serve", _serve, "answer HTTP requests on 127.0.0.1", "loans --port 8000")
    add("model", metavar="MODEL", help=_MODEL)
    add("--port", "-p", type=int, default=5001, metavar="P", help="default: 5001")

    add = command("export", _export, "write a folder that needs no centrolab", "loans out/loans")
    add("model", metavar="MODEL", help=_MODEL)
    add("folder", type=Path, metavar="DIR", help="a new or empty folder")

    add = command("ui", _ui, "browse the runs in MLflow's UI", "--port 8080")
    add("--port", "-p", type=int, default=5000, metavar="P", help="default: 5000")

    for parser in parsers:
        parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="as tracking.uri=URI")


def _add_file_options(add: Any) -> None:
    add("--sheet", dest="data.sheet", metavar="NAME", help="the sheet of a workbook")
    add("--lead", dest="data.lead", metavar="NAME", help="the lead of a record")
    add("--sampling-rate", type=float, metavar="HZ", help="the rate of a table of fragments")


def _run(command: Callable[[Any], None], arguments: argparse.Namespace) -> None:
    keys = ["tracking.uri", *(_FILE_KEYS if "file" in arguments else [])]
    for word in arguments.overrides:
        key, is_override, value = word.partition("=")
        if not is_override:
            raise UserError(f"{word!r} is one argument too many, and no override (key=value).")
        if key not in keys:
            raise UserError(f"This command has no setting {key!r}. Nearest: {nearest(key, keys)}.")
        setattr(arguments, key, value.strip("'\""))
    arguments.store = getattr(arguments, "tracking.uri")
    if threading.current_thread() is not threading.main_thread():
        return command(arguments)
    # Treated as Ctrl-C, so that servers stop cleanly and no draft or lock is left behind.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command(arguments)
    finally:
        signal.signal(signal.SIGTERM, before)


def _input_file(arguments: argparse.Namespace) -> "InputFile":
    from centrolab.workflows.inputs import InputFile

    layout = {key.removeprefix("data."): getattr(arguments, key, None) for key in _FILE_KEYS}
    if (header := layout["header"]) is not None:
        if header.lower() not in ("true", "false"):
            raise UserError(f"data.header must be true or false, not {header!r}.")
        layout["header"] = header.lower() == "true"
    return InputFile(arguments.file, sampling_rate=arguments.sampling_rate, **layout)


def _predict(arguments: argparse.Namespace) -> None:
    from centrolab.workflows.predict import predict_file

    file, keep = _input_file(arguments), arguments.keep or []
    output = None if str(arguments.output) == "-" else arguments.output
    predict_file(arguments.model, file, output, keep, arguments.reasons, arguments.store)


def _promote(arguments: argparse.Namespace) -> None:
    from centrolab.workflows.promotion import promote

    name, test = arguments.name, _input_file(arguments) if arguments.file else None
    move = promote(name, arguments.version, test, arguments.force, arguments.store)
    if move is None:
        print(f"That version is already the champion of {name}.")
        return
    before = f", in place of version {move.previous}" if move.previous else ""
    print(f"{name} version {move.version} is now the champion{before}.")
    if move.forced:
        print(f"Forced, and recorded as such: {'; '.join(move.objections)}.")
    elif move.evidence:
        print(f"It has {move.evidence}.")


def _rollback(arguments: argparse.Namespace) -> None:
    from centrolab.workflows.promotion import rollback

    move = rollback(arguments.name, arguments.store)
    print(
        f"{arguments.name} version {move.version} is the champion again, "
        f"in place of version {move.previous}."
    )


def _serve(arguments: argparse.Namespace) -> None:
    from centrolab.workflows.deploy import serve

    def ready(address: str) -> None:
        print(f"{address}/invocations", flush=True)
        log.info("POST rows there as JSON or CSV. Ctrl-C stops the server.")

    serve(arguments.model, arguments.port, arguments.store, ready)


def _export(arguments: argparse.Namespace) -> None:
    from centrolab.workflows.deploy import export

    export(arguments.model, arguments.folder, arguments.store)
    folder = shlex.quote(str(arguments.folder))
    print(f"Exported to {arguments.folder}.")
    print(f"Install: pip install -r {shlex.quote(str(arguments.folder / 'requirements.txt'))}")
    print(f"Serve:   mlflow models serve -m {folder} --env-manager local")
    print(f"Image:   docker build {folder}")


def _ui(arguments: argparse.Namespace) -> None:
    from centrolab.workflows.deploy import show_ui

    def ready(address: str) -> None:
        print(address, flush=True)
        if sys.stdout.isatty():  # a person is there; a text browser would block the server
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    show_ui(arguments.port, arguments.store, ready)
