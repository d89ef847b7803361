"""MLflow's scoring server and its UI, each run inside this process on 127.0.0.1."""

import errno
import json
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import uvicorn
import yaml
from mlflow.models import Model
from mlflow.pyfunc import PyFuncModel, scoring_server
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse

from centrolab.errors import UserError
from centrolab.tracking.store import Store

HOST = "127.0.0.1"
_MODEL_RUNS = "tags.kind != 'trial'"
_SCORES = ["balanced_accuracy", "accuracy", "f1", "roc_auc", "fit_seconds"]


def claim_port(port: int) -> socket.socket:
    """Port 0 takes any free one."""
    if not 0 <= port <= 65535:
        raise UserError(f"--port must be between 0 and 65535, not {port}.")
    # With the protocol named, asyncio sets TCP_NODELAY; without it, each reply waits 40 ms.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if os.name == "posix":  # Windows would let two servers share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((HOST, port))
    except OSError as error:
        listener.close()
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"is closed ({error.strerror})"
        raise UserError(f"Port {port} {cause}. Choose another with --port.") from None
    return listener


def run_server(app: Any, listener: socket.socket, ready: Callable[[str], None]) -> None:
    """Serve until interrupted, then finish the open requests. `ready` is given the address."""
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
    listener.listen(config.backlog)
    with suppress(KeyboardInterrupt):
        ready(f"http://{HOST}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def scoring_app(folder: Path) -> Any:
    # Imported here, since the UI needs no scikit-learn.
    from centrolab.tracking.examples import read_example
    from centrolab.tracking.foreign import load_pyfunc
    from centrolab.tracking.model_files import is_centrolab_model, read_model
    from centrolab.tracking.pyfunc import ServedModel

    if not is_centrolab_model(folder):
        return scoring_server.init(load_pyfunc(folder))
    # Opened as data: the code in the folder does not run.
    manifest = Model.from_dict(yaml.safe_load((folder / "MLmodel").read_text(encoding="utf-8")))
    model = PyFuncModel(manifest, ServedModel(read_model(folder)))
    model.predict(read_example(folder))  # so that no request waits for compilation
    return scoring_server.init(model)


def runs_table_route(store: Store) -> str:
    """The part of a UI address from `#`: the model runs of the experiment that ran last."""
    experiments = [each.experiment_id for each in store.client.search_experiments()]
    runs = store.client.search_runs(experiments, _MODEL_RUNS, max_results=1) if experiments else []
    if not runs:
        return "#/experiments?workflowType=machine_learning"
    latest = runs[0].data
    wanted = dict.fromkeys([latest.tags.get("metric", ""), *_SCORES])
    scores = [name for name in wanted if name in latest.metrics] or list(latest.metrics)[:5]
    columns = ["attributes.`Models`", "params.`data`", "params.`model`"]
    columns += [f"metrics.`{name}`" for name in scores] + ["tags.`rank`", "tags.`standing`"]
    view = {
        "workflowType": "machine_learning",
        "searchFilter": _MODEL_RUNS,
        "selectedColumns": ",".join(columns),
    }
    return f"#/experiments/{runs[0].info.experiment_id}/runs?{urlencode(view, quote_via=quote)}"


def ui_app(store: Store) -> Any:
    """What `mlflow ui` runs in each of its workers, with the bare address leading to the runs."""
    from mlflow.server import constants

    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = store.uri
    os.environ[constants.REGISTRY_STORE_URI_ENV_VAR] = store.uri
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = (store.folder / "artifacts").as_uri()
    os.environ["MLFLOW_TRACKING_URI"] = store.uri  # else some handlers open ./mlflow.db
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"

    from mlflow.server import app as pages
    from mlflow.server.fastapi_app import app

    index = Path(str(pages.static_folder), "index.html").read_text(encoding="utf-8")

    async def landing(_: Any) -> HTMLResponse:
        # Only the browser knows whether the address already has a route.
        route = json.dumps(await run_in_threadpool(runs_table_route, store))
        script = f"<script>if(!location.hash)history.replaceState(null,'',{route})</script>"
        return HTMLResponse(index.replace("<script", f"{script}<script", 1))

    app.add_route("/", landing)
    app.router.routes.insert(0, app.router.routes.pop())
    return app
