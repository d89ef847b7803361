"""`serve`, `export` and `ui`. Each imports what only it needs, to start sooner."""

from collections.abc import Callable
from pathlib import Path

from centrolab.credentials import redact
from centrolab.tracking.servers import claim_port, run_server
from centrolab.tracking.store import open_store
from centrolab.tracking.ui import landing, ui_app


def serve(model: str, port: int, tracking_uri: str | None, ready: Callable[[str], None]) -> None:
    """Answer requests until interrupted. `ready` is given the address."""
    from centrolab.tracking.scoring import scoring_app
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
        route = landing(store).route
    if store.is_server:
        ready(f"{redact(store.uri).replace('***@', '').rstrip('/')}/{route}")
        return
    with claim_port(port) as listener:
        run_server(ui_app(store), listener, lambda address: ready(f"{address}/{route}"))
