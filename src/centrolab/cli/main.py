"""The `centrolab` command. Nothing heavy is imported until a command runs."""

import argparse
import atexit
import gc
import logging
import os
import sys
from collections.abc import Sequence

from centrolab import __version__
from centrolab.cli import cluster, deploy, experiments
from centrolab.credentials import redact
from centrolab.errors import UserError

# Each module's `add_commands` adds its parsers and sets `run` on them.
_COMMAND_MODULES = [experiments, cluster, deploy]


def _parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="centrolab", description="From a table to a tuned, compared and deployed classifier."
    )
    parser.add_argument("--version", action="version", version=f"centrolab {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMAND_MODULES:
        module.add_commands(commands)
    return parser, commands.choices


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(redact(record.getMessage()), file=sys.stderr)  # above any progress bar


def console() -> int:
    """`main` in a process of its own, where the garbage collector is ours to set."""
    # Importing MLflow and scikit-learn makes a million objects that never die. Scanning them, as
    # they arrive and again at exit, would take a third of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    parser, commands = _parser()
    if argv and argv[0] in commands:
        arguments = commands[argv[0]].parse_intermixed_args(
            argv[1:]
        )  # overrides may follow options
    else:
        arguments = parser.parse_args(argv or ["--help"])
    log, handler = logging.getLogger("centrolab"), _Messages()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        return arguments.run(arguments) or 0
    except UserError as error:
        print(f"error: {redact(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        log.removeHandler(handler)
