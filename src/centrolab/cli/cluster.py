"""`cluster`."""

import argparse
import shlex
from typing import TYPE_CHECKING, Any

from centrolab.cli.output import chatter_to_stderr, print_json
from centrolab.cli.tables import add_table_arguments, make_request

if TYPE_CHECKING:
    from centrolab.evaluation.cluster_results import ClusterOutcome

_MEANING = "find profiles or subtypes; no target is needed"


def add_commands(commands: Any) -> None:
    parser = commands.add_parser(
        "cluster",
        help=_MEANING,
        description=_MEANING,
        epilog="example: centrolab cluster customers.csv clusterer=adaptive_kmeans --clusters 4",
    )
    columns = add_table_arguments(parser)
    columns.add_argument(
        "--label",
        "--target",
        dest="data.target",
        metavar="COL",
        help="known classes to score the clusters against; never a feature",
    )
    columns.add_argument(
        "--within", dest="cluster.within", metavar="COL", help="cluster each value's rows apart"
    )
    parser.add_argument(
        "--clusters",
        dest="clusterer.n_clusters",
        type=int,
        metavar="N",
        help="the number of clusters (default: chosen from the data)",
    )
    parser.add_argument("--output", "-o", metavar="FILE", help="write the memberships to this CSV")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    request = make_request("cluster", arguments)
    if arguments.cfg:
        from centrolab.config.cluster import compose_cluster
        from centrolab.config.schema import to_yaml

        print(to_yaml(compose_cluster(request)), end="")
        return

    from centrolab.workflows.cluster import run_cluster

    with chatter_to_stderr():
        outcome = run_cluster(request, arguments.register, arguments.output)
    if arguments.json:
        print_json({"results": [_as_json(outcome)]})
    else:
        _print_outcome(outcome)


def _as_json(outcome: "ClusterOutcome") -> dict[str, Any]:
    clustering = outcome.clustering
    clusters = [
        {"name": name, "within": part.value, "rows": int(size), "traits": part.profiles.traits(at)}
        for part in clustering.parts
        for at, (name, size) in enumerate(
            zip(part.profiles.names, part.profiles.sizes, strict=True)
        )
    ]
    return {
        "data": clustering.data,
        "model": outcome.clusterer,
        "status": "ok",
        "run_id": outcome.run_id,
        "model_uri": outcome.model_uri,
        "params": outcome.params,
        "metrics": clustering.metrics,
        "registered_as": outcome.registered_as,
        "clusters": clusters,
        "within": {part.value: part.metrics for part in clustering.parts if part.value is not None},
        "notes": clustering.notes,
        "report": outcome.report,
        "memberships": outcome.memberships_file,
    }


def _print_outcome(outcome: "ClusterOutcome") -> None:
    from centrolab.cli.leaderboard import plain_console, print_table
    from centrolab.reports.cluster import indices_text, part_heading

    console, clustering = plain_console(), outcome.clustering
    for part in clustering.parts:
        console.print(f"\n{part_heading(clustering, part)}", style="bold")
        rows, share, traits = (cells for _, cells in part.profiles.summary().items())
        table = traits.to_frame().assign(rows=rows.map("{:,}".format), share=share)
        print_table(console, table.reset_index(), text_columns=2)
        if indices := indices_text(part.metrics):
            console.print(", ".join(f"{name} {text}" for name, text in indices.items()))
    if outcome.published is not None:
        console.print(f"\nPublished figures: {outcome.source}", style="bold")
        print_table(console, outcome.published.data.reset_index())
        console.print(outcome.published.note)
    for note in clustering.notes:
        console.print(f"Note: {note}")
    model = outcome.model_uri
    if outcome.registered_as:
        model, version = outcome.registered_as.split("/")
        console.print(f"Registered as {model}, version {version}.")
    console.print(f"\nReport:      {outcome.report}", soft_wrap=True)
    console.print(f"Memberships: {outcome.memberships_file}", soft_wrap=True)
    console.print(f"Predict:     centrolab predict {shlex.quote(model)} FILE", soft_wrap=True)
