"""`serve`, `export` and `ui`."""

from collections.abc import Callable
from pathlib import Path

from centrolab.credentials import redact
from centrolab.tracking.servers import (
    claim_port,
    run_server,
    runs_table_route,
    scoring_app,
    ui_app,
)
from centrolab.tracking.store import open_store


def serve(model: str, port: int, tracking_uri: str | None, ready: Callable[[str], None]) -> None:
    """Answer requests until interrupted. `ready` is given the address."""
    from centrolab.workflows.stored import model_folder

    with claim_port(port) as listener, model_folder(model, tracking_uri) as folder:
        run_server(scoring_app(folder), listener, ready)


def export(model: str, destination: Path, tracking_uri: str | None) -> None:
    from centrolab.tracking.export import export_folder
    from centrolab.workflows.stored import model_folder

    with model_folder(model, tracking_uri) as folder:
        export_folder(folder, destination)


def show_ui(port: int, tracking_uri: str | None, ready: Callable[[str], None]) -> None:
    """Serve the store's UI until interrupted. A store that is a server has its own."""
    with open_store(tracking_uri, create=False) as store:
        route = runs_table_route(store)
    if store.is_server:
        ready(f"{redact(store.uri).replace('***@', '').rstrip('/')}/{route}")
        return
    with claim_port(port) as listener:
        run_server(ui_app(store), listener, lambda address: ready(f"{address}/{route}"))
