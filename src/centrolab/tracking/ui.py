"""MLflow's UI, opening on a table of the model runs."""

import json
import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.responses import HTMLResponse

from centrolab.tracking.store import Store

_MODEL_RUNS = "tags.kind != 'trial'"
_SCORES = ["balanced_accuracy", "accuracy", "f1", "roc_auc", "fit_seconds"]
# Only the browser knows whether the address has a route, and what its user has already chosen.
_SCRIPT = """<script>{
const {route, preferences} = %s;
if (!location.hash) history.replaceState(null, "", route);
for (const [key, value] of Object.entries(preferences))
  if (localStorage.getItem(key) === null) localStorage.setItem(key, JSON.stringify(value));
}</script>"""


@dataclass
class Landing:
    route: str = "#/experiments?workflowType=machine_learning"
    preferences: dict[str, Any] = field(default_factory=dict)  # the UI's own, by storage key


def landing(store: Store) -> Landing:
    """The model runs of the experiment that ran last."""
    experiments = [each.experiment_id for each in store.client.search_experiments()]
    runs = store.client.search_runs(experiments, _MODEL_RUNS, max_results=1) if experiments else []
    if not runs:
        return Landing()
    experiment, latest = runs[0].info.experiment_id, runs[0].data
    scores = dict.fromkeys([latest.tags.get("metric", _SCORES[0]), *_SCORES])
    columns = [f"metrics.`{name}`" for name in scores]
    columns += ["params.`data`", "params.`model`", "tags.`rank`", "tags.`standing`"]
    view = f'MLflowLocalStorage-1.1-ExperimentPage-["{experiment}"]-ReactComponentState'
    query = f"workflowType=machine_learning&searchFilter={quote(_MODEL_RUNS)}"
    return Landing(
        f"#/experiments/{experiment}/runs?{query}",
        {
            view: {"selectedColumns": columns},
            # Else a chat panel opens over the scores.
            "mlflow.assistant.fab.autoOpenedOnFirstLoad_v1": True,
        },
    )


def ui_app(store: Store) -> Any:
    """What `mlflow ui` runs in each of its workers."""
    from mlflow.server import constants

    os.environ |= {
        constants.BACKEND_STORE_URI_ENV_VAR: store.uri,
        constants.REGISTRY_STORE_URI_ENV_VAR: store.uri,
        constants.ARTIFACT_ROOT_ENV_VAR: (store.folder / "artifacts").as_uri(),
        "MLFLOW_TRACKING_URI": store.uri,  # else some handlers open ./mlflow.db
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",  # a price list that it would download
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "starlette.middleware.wsgi is deprecated")
        from mlflow.server import app as pages
        from mlflow.server.fastapi_app import app

    index = Path(str(pages.static_folder), "index.html").read_text(encoding="utf-8")

    def front_page(_: Any) -> HTMLResponse:
        script = _SCRIPT % json.dumps(vars(landing(store))).replace("<", "\\u003c")
        return HTMLResponse(index.replace("<script", f"{script}<script", 1))

    app.add_route("/", front_page)
    app.router.routes.insert(0, app.router.routes.pop())  # ahead of MLflow's own
    return app
