"""Hydra's composition over the shipped config folder and a user's own."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from centrolab.config.overrides import check_keys
from centrolab.config.schema import validate
from centrolab.errors import UserError, nearest

T = TypeVar("T")

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the folder inside the package; a checkout has it at the top.
SHIPPED = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


@dataclass
class ConfigFolder:
    path: Path

    def options(self, group: str) -> list[str]:
        return sorted(file.stem for file in (self.path / group).glob("*.yaml"))

    def compose(self, primary: str, choices: dict[str, str | None]) -> dict[str, Any]:
        """The unresolved tree for one option per group, with the options chosen under `choices`."""
        for group, option in choices.items():
            if option is not None and option not in (options := self.options(group)):
                raise UserError(
                    f"There is no {group} {option!r}. Nearest: {nearest(option, options)}."
                )
        overrides = [f"{g}=" + ("[]" if o is None else f"'{o}'") for g, o in choices.items()]
        try:
            composed = compose(primary, overrides, return_hydra_config=True)
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
            cause = " ".join(str(error).split())[:400].replace(f"{self.path}/", "")
            if cause.startswith("In 'experiment/") and "Could not override" in cause:
                other = "cluster" if primary == "config" else "compare"
                cause = f"run this experiment with `centrolab {other}`."
            raise UserError(f"Cannot compose the config: {cause}") from error
        tree: Any = OmegaConf.to_container(composed)
        tree["choices"] = tree.pop("hydra")["runtime"]["choices"]
        return tree


@contextmanager
def open_folder(user_folder: str | Path | None) -> Iterator[ConfigFolder]:
    with ExitStack() as stack:
        path = SHIPPED
        if user_folder is not None:
            # Hydra would let a shipped file hide the user's file of the same name.
            path = Path(stack.enter_context(TemporaryDirectory()))
            _overlay(Path(user_folder), path)
        # The caller may be a Hydra application itself.
        hydra = GlobalHydra.instance()
        stack.callback(setattr, hydra, "hydra", hydra.hydra)
        stack.callback(GlobalHydra.set_instance, hydra)
        hydra.clear()
        with initialize_config_dir(str(path), version_base="1.3"):
            yield ConfigFolder(path)


def _overlay(user_folder: Path, merged: Path) -> None:
    shutil.copytree(SHIPPED, merged, dirs_exist_ok=True, copy_function=shutil.copyfile)
    found = [
        file
        for file in sorted(user_folder.glob("*/*.y*ml"))
        if (SHIPPED / file.parent.name).is_dir()
    ]
    if not found:
        raise UserError(f"--config-dir {user_folder} has no file such as model/NAME.yaml.")
    for file in found:
        (merged / file.parent.name).chmod(0o700)  # copied from a read-only installation
        shutil.copyfile(file, merged / file.parent.name / f"{file.stem}.yaml")


def to_schema(tree: dict[str, Any], schema: type[T]) -> T:
    """Check keys, types and values, and resolve interpolations."""
    check_keys(tree, schema)
    try:
        config: Any = OmegaConf.to_object(OmegaConf.merge(schema, tree))
    except (OmegaConfBaseException, TypeError) as error:
        key = getattr(error, "full_key", None) or "the config"
        raise UserError(f"Bad value for {key}: {str(error).splitlines()[0]}.") from error
    validate(config)
    return config
