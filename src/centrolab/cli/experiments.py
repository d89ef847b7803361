"""`compare`, `tune` and `train`."""

import argparse
import logging
from functools import partial
from typing import Any

from centrolab.cli.output import chatter_to_stderr, print_json
from centrolab.cli.tables import add_table_arguments, make_request

log = logging.getLogger(__name__)

_COMMANDS = {
    "compare": (
        "tune, score and rank several models",
        "data=iris,wine model=knn,svm tune.trials=30",
    ),
    "tune": ("search one model's settings", "data=wine model.alpha='interval(0.01,0.9)'"),
    "train": ("cross-validate and fit fixed settings", "loans.csv --target default model=lightgbm"),
}


def add_commands(commands: Any) -> None:
    for name, (meaning, example) in _COMMANDS.items():
        parser = commands.add_parser(
            name, help=meaning, description=meaning, epilog=f"example: centrolab {name} {example}"
        )
        columns = add_table_arguments(parser)
        for option, role in (
            ("target", "the column to predict"),
            ("group", "keep rows that share this column's value on one side of every split"),
            ("time", "train on earlier rows and test on later ones"),
            ("audit", "report approval and error rates for each value of this column"),
        ):
            columns.add_argument(f"--{option}", dest=f"data.{option}", metavar="COL", help=role)
        add = parser.add_argument
        add("--test", dest="data.test", metavar="FILE", help="score on this file, not on folds")
        add(
            "--positive",
            dest="data.positive",
            metavar="CLASS",
            help="the positive one of two classes",
        )
        add("--jobs", dest="executor.jobs", type=int, metavar="N", help="worker processes")
        add("--fresh", action="store_true", help="start a new study, though one could be resumed")
        add("--multirun", "-m", action="store_true", help="run every combination of listed values")
        add("--config", metavar="FILE", help="run a logged config.yaml again")
        parser.set_defaults(run=partial(_run, name))


def _run(command: str, arguments: argparse.Namespace) -> None:
    request = make_request(command, arguments)
    request.multirun, request.config_file = arguments.multirun, arguments.config
    if arguments.cfg:
        from centrolab.config.compose import compose_runs
        from centrolab.config.schema import to_yaml

        print("---\n".join(to_yaml(run.config) for run in compose_runs(request)), end="")
        return

    from centrolab.cli.leaderboard import print_outcome
    from centrolab.workflows.experiments import all_failed, run_request

    with chatter_to_stderr():
        outcome = run_request(request, register=arguments.register, fresh=arguments.fresh)
    if arguments.json:
        keys = ["data", "model", "status", "run_id", "model_uri", "params", "metrics"]
        keys += ["label", "error", "p_value", "registered_as"]
        results = [{key: getattr(result, key) for key in keys} for result in outcome.results]
        print_json({"results": results})
        log.info("Report: %s", outcome.report)
    else:
        print_outcome(outcome)
    if failed := all_failed(outcome):
        raise failed
