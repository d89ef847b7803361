"""The arguments of the commands that take a table and Hydra overrides."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from centrolab.errors import UserError

if TYPE_CHECKING:
    from centrolab.config.compose import Request


def add_table_arguments(parser: argparse.ArgumentParser) -> Any:
    """Add them, and return the group for further options about columns.

    An option whose `dest` is a dotted key sets that key of the config, as plain text.
    """
    parser.add_argument(
        "words", nargs="*", metavar="FILE | KEY=VALUE", help="a table, and overrides"
    )
    columns = parser.add_argument_group("columns, by name or by position from 1")
    for option, meaning in (
        ("drop", "leave a column out"),
        ("numeric", "read a column as numbers"),
        ("categorical", "read a column as categories"),
    ):
        columns.add_argument(
            f"--{option}",
            dest=f"data.{option}",
            action="append",
            metavar="COL",
            help=f"{meaning} (repeatable)",
        )
    parser.add_argument(
        "--sheet", dest="data.sheet", metavar="NAME", help="the sheet of a workbook"
    )
    parser.add_argument("--register", metavar="NAME", help="register the model under this name")
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object and nothing else"
    )
    parser.add_argument("--cfg", choices=["job"], help="print the resolved config and stop")
    parser.add_argument(
        "--config-dir", "-cd", metavar="DIR", help="a folder with your own config files"
    )
    return columns


def make_request(command: str, arguments: argparse.Namespace) -> "Request":
    from centrolab.config.compose import Request

    def is_override(word: str) -> bool:
        return bool(re.match(r"~[\w.]+$|[+~]*[\w.@]+=", word)) and not Path(word[:250]).exists()

    overrides = [word for word in arguments.words if is_override(word)]
    files = [word for word in arguments.words if word not in overrides]
    if len(files) > 1:
        raise UserError(f"{files[1]!r} is no override (key=value), and {command} takes one FILE.")
    given = {key: value for key, value in vars(arguments).items() if "." in key}
    given["data.path"] = files[0] if files else None
    return Request(
        command, overrides, given, own_table=bool(files), config_dir=arguments.config_dir
    )
