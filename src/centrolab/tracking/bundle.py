"""The code and the requirements with which a model predicts where centrolab is not installed."""

import ast
import io
import shutil
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import distribution, packages_distributions, version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from centrolab.tracking.model_files import LOADER

_PACKAGE = Path(__file__).parents[1]
_ENTRY_MODULES = ("centrolab.tracking.model_files", "centrolab.tracking.pyfunc")
# Looking a distribution up takes a second, so the usual ones are spelled out.
_DISTRIBUTIONS = {
    "imblearn": "imbalanced-learn",
    "mlflow": "mlflow-skinny",
    "sklearn": "scikit-learn",
    **{name: name for name in ("lightgbm", "llvmlite", "numba", "numpy", "pandas", "pyarrow")},
    **{name: name for name in ("scipy", "skops", "threadpoolctl")},
}


def write_code(folder: Path, modules: Iterable[str]) -> list[str]:
    """Fill `folder` for a model with types from `modules`, and return its pinned requirements."""
    folder.mkdir()
    shutil.copyfile(Path(__file__).with_name("loader.py"), folder / f"{LOADER}.py")
    (folder / "centrolab.zip").write_bytes(_archive())
    packages = {name.split(".")[0] for name in _imported_with([*_ENTRY_MODULES, *modules])}
    requirements = set()
    for package in packages - {"centrolab", *sys.stdlib_module_names}:
        if requirement := _requirement(package):
            requirements.add(requirement)
        else:
            _copy_own_code(package, folder)
    return sorted(requirements)


@cache
def _requirement(package: str) -> str | None:
    if (name := _DISTRIBUTIONS.get(package)) is None:
        # The name of a package that was installed from a folder may be a stranger's on an index.
        owners = packages_distributions().get(package, [])
        name = next((n for n in owners if not distribution(n).read_text("direct_url.json")), None)
    return name and f"{name}=={version(name)}"


def _copy_own_code(package: str, folder: Path) -> None:
    """A user's module or package that no package index holds."""
    module = import_module(package)
    roots = [Path(root) for root in getattr(module, "__path__", [])]
    files = {file: file.relative_to(root.parent) for root in roots for file in root.rglob("*.py")}
    for file, name in (files or {Path(str(module.__file__)): Path(f"{package}.py")}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)


@cache
def _archive() -> bytes:
    """It holds every method, because the first model that a process opens supplies them all."""
    files = {_source(name) for name in _imported_with(_ENTRY_MODULES)}
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted({*filter(None, files), *(_PACKAGE / "methods").rglob("*.py")}):
            archive.write(file, file.relative_to(_PACKAGE.parent))
    return buffer.getvalue()


def _imported_with(modules: Iterable[str]) -> set[str]:
    """These modules, and all that importing centrolab's among them imports."""
    found, waiting = set(), list(modules)
    while waiting:
        if (name := waiting.pop()) and name not in found:
            found.add(name)
            waiting += [name.rpartition(".")[0], *_imports(name)]
    return found


def _source(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != "centrolab":
        return None
    path = _PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, [path / "__init__.py", path.with_suffix(".py")]), None)


@cache
def _imports(module: str) -> list[str]:
    file, names = _source(module), []
    for statement in ast.parse(file.read_bytes()).body if file else []:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            names += [f"{statement.module}.{alias.name}" for alias in statement.names]
    return names
