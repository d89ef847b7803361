"""`cluster`: profiles and subtypes of a table, with no target."""

from pathlib import Path
from typing import Any

from centrolab.config.cluster import ClusterConfig, build_cluster_recipe, compose_cluster
from centrolab.config.compose import Request
from centrolab.config.estimators import build_steps
from centrolab.config.schema import to_yaml
from centrolab.data.task import Features
from centrolab.data.writing import csv_text, whole_file
from centrolab.errors import UserError
from centrolab.evaluation.cluster_results import Clustering, ClusterOutcome
from centrolab.evaluation.cluster_table import make_cluster_table
from centrolab.evaluation.clustering import cluster_table
from centrolab.reports.cluster import cluster_card, published_beside_ours, render_cluster_report
from centrolab.tracking.packaging import log_model
from centrolab.tracking.registry import check_model_name, register_version
from centrolab.tracking.runs import Run, close_abandoned_runs, library_versions
from centrolab.tracking.store import Store, open_store


def run_cluster(
    request: Request, register: str | None = None, output: str | Path | None = None
) -> ClusterOutcome:
    if register is not None:
        check_model_name(register)
    config = compose_cluster(request)
    _check_output(output, config.data.path)
    recipe = build_cluster_recipe(config)
    table = make_cluster_table(config.data, config.cluster.within)
    with open_store(config.tracking.uri) as store:
        close_abandoned_runs(store)
        experiment_id = store.experiment_id(config.tracking.experiment)
        clustering = cluster_table(table, build_steps(config), recipe)
        outcome = _outcome(clustering, config, recipe.estimator)
        run = _start_run(store, experiment_id, outcome, table.inputs)
        status = "FAILED"
        try:
            _record(run, outcome, config, table.inputs, output)
            status = "FINISHED"
        finally:
            run.end(status)
        if register is not None:
            version = register_version(store, register, outcome.model_uri, cluster_card(outcome))
            outcome.registered_as = f"{register}/{version}"
    return outcome


def _check_output(output: str | Path | None, table: str | None) -> None:
    if output is None:
        return
    path = Path(output).expanduser().resolve()
    if path.is_dir():
        raise UserError(f"--output {output} is a folder; name a CSV file.")
    if table is not None and path == Path(table).expanduser().resolve():
        raise UserError(f"--output {output} would replace the table; name another file.")


def _outcome(clustering: Clustering, config: ClusterConfig, estimator: Any) -> ClusterOutcome:
    params = estimator.get_params(deep=False) | {"n_clusters": len(clustering.model.classes)}
    if len(clustering.parts) == 1:
        part = clustering.parts[0]
        automatic = [name for name, value in params.items() if str(value) == "auto"]
        params |= {name: getattr(part.estimator, f"{name}_", "auto") for name in automatic}
        params |= part.findings
    name = config.clusterer.get("name") or type(estimator).__name__
    outcome = ClusterOutcome(clustering, name, params, config.paper.source)
    if config.paper.published:
        ours = params | clustering.metrics
        outcome.published = published_beside_ours(config.paper.published, ours, config.paper.note)
    return outcome


def _start_run(store: Store, experiment_id: str, outcome: ClusterOutcome, inputs: Features) -> Run:
    tags = {
        "kind": "cluster",
        "data": inputs.name,
        "model": outcome.clusterer,
        "data_fingerprint": inputs.fingerprint,
        **{f"version.{name}": version for name, version in library_versions().items()},
    }
    return Run.start(store, experiment_id, f"{outcome.clusterer} on {inputs.name}", tags)


def _record(
    run: Run,
    outcome: ClusterOutcome,
    config: ClusterConfig,
    inputs: Features,
    output: str | Path | None,
) -> None:
    """Log the model, and write the report and the memberships both to the run and to disk."""
    clustering, params = outcome.clustering, outcome.params
    run.log(params=params, metrics=clustering.metrics)
    outcome.run_id = run.id
    outcome.model_uri, _ = log_model(
        run, outcome.clusterer, clustering.model, inputs.example, params, clustering.metrics
    )
    page = render_cluster_report(outcome)
    memberships = csv_text(clustering.memberships.round(6)).encode()
    run.log_files(
        {"config.yaml": to_yaml(config), "report.html": page, "memberships.csv": memberships}
    )
    outcome.report = run.store.save_report("cluster", page)
    outcome.memberships_file = Path(output or outcome.report.with_suffix(".csv"))
    with whole_file(outcome.memberships_file) as stream:
        stream.write(memberships)
