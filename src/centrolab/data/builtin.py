"""The data sets that can be asked for by name: scikit-learn's own, and those in builtin.toml."""

import logging
import os
import tomllib
import urllib.error
import urllib.request
import zipfile
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from centrolab.data.readers import read_table
from centrolab.errors import UserError, nearest
from centrolab.progress import progress_bar

logger = logging.getLogger(__name__)

MAX_DOWNLOAD_BYTES = 256 * 2**20
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Published:
    """An entry of builtin.toml, which describes the fields."""

    file: str
    url: str
    archive: str
    target: str
    columns: int
    classes: dict[str, int]
    member: str | None = None
    names: list[str] | None = None


CATALOGUE = {
    name: Published(**entry)
    for name, entry in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}
BUILTIN_NAMES = ("iris", "wine", "breast_cancer", "digits", *CATALOGUE)


def load_builtin(name: str) -> pd.DataFrame:
    """A built-in table, with its target as text and the target's name in `attrs["target"]`."""
    if name not in BUILTIN_NAMES:
        similar = nearest(name, BUILTIN_NAMES)
        raise UserError(f"There is no built-in data set {name!r}. The nearest are {similar}.")
    if name in CATALOGUE:
        frame, target = _load_published(name, CATALOGUE[name]), CATALOGUE[name].target
    else:
        frame, target = _load_from_scikit_learn(name), "target"
    frame.attrs = {"target": target, "notes": []}
    return frame


def _load_from_scikit_learn(name: str) -> pd.DataFrame:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    return bunch.data.assign(target=bunch.target_names.astype(str)[bunch.target])


def _load_published(name: str, entry: Published) -> pd.DataFrame:
    if folder := os.environ.get("CENTROLAB_DATA"):
        local = Path(folder, entry.file).expanduser()
        if local.is_file():
            return read_table(local, target=entry.target)
    cached = _cache_folder() / entry.archive
    if cached.is_file():
        try:
            return _unpack_and_check(cached, entry)
        except UserError as error:
            raise UserError(
                f"{cached} is not the data set {name!r}: {error} Delete it to download it again."
            ) from None
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cached.parent, prefix=".partial-") as scratch:
            partial = Path(scratch, entry.archive)
            logger.info("Downloading %s from %s to %s.", name, entry.url, cached)
            _download(entry.url, partial, name)
            frame = _unpack_and_check(partial, entry)
            partial.replace(cached)
    except (OSError, HTTPException, UserError) as error:
        cause = str(getattr(error, "reason", error)).rstrip(".")
        raise UserError(
            f"Could not download the data set {name!r}: {cause}.\n"
            f"Save {entry.url} as {cached}, or put the table at "
            f"{Path(folder or '$CENTROLAB_DATA', entry.file)}."
        ) from None
    return frame


def _cache_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "centrolab")
    return Path(os.environ.get("CENTROLAB_CACHE") or shared).expanduser()


def _download(url: str, path: Path, name: str) -> None:
    request = urllib.request.Request(url, headers={"User-Agent": "centrolab"})
    try:
        response = urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        with error:  # it holds the connection open
            raise UserError(f"the server answered {error.code} {error.reason}") from None
    length = int(response.headers.get("Content-Length", 0)) or None
    bar = progress_bar(f"Downloading {name}", length, "B", unit_scale=True)
    with response, bar, path.open("wb") as file:
        while block := response.read(2**16):
            bar.update(file.write(block))
            if file.tell() > MAX_DOWNLOAD_BYTES:
                raise UserError("it is far larger than the published file")
        if length and file.tell() < length:
            raise UserError(f"the connection ended after {file.tell():,} of {length:,} bytes")


def _unpack_and_check(path: Path, entry: Published) -> pd.DataFrame:
    try:
        frame = _unpack(path, entry)
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError) as error:
        raise UserError(f"it is not the expected archive ({error}).") from None
    expected = (sum(entry.classes.values()), entry.columns)
    if frame.shape != expected:
        raise UserError(f"its table has the shape {frame.shape}, not {expected}.")
    if entry.names:
        frame.columns = entry.names
    if (counts := frame[entry.target].value_counts().to_dict()) != entry.classes:
        raise UserError(f"its classes are {dict(list(counts.items())[:12])}, not {entry.classes}.")
    return frame


def _unpack(path: Path, entry: Published) -> pd.DataFrame:
    target = entry.names.index(entry.target) + 1 if entry.names else entry.target
    if entry.member is None:
        return read_table(path, target=target)
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as scratch:
        members = sorted(
            each for each in archive.namelist() if PurePosixPath(each).match(entry.member)
        )
        if not members:
            raise UserError(f"the archive holds no {entry.member}.")
        if sum(archive.getinfo(each).file_size for each in members) > MAX_DOWNLOAD_BYTES:
            raise UserError("it unpacks to far more than the published table.")
        if "*" in entry.member:
            return _fragment_table({each: archive.read(each) for each in members})
        frame = read_table(archive.extract(members[0], scratch), target=target)
    # The publisher may spell the target in another case.
    return frame.rename(columns={frame.attrs["target"]: entry.target})


def _fragment_table(signals: dict[str, bytes]) -> pd.DataFrame:
    """One row per WFDB format 16 file named `<level>_*/frag/<record>_C_<rhythm>_*.dat`."""
    labels = []
    for path in map(PurePosixPath, signals):
        record, _, rhythm, *_ = path.stem.split("_")
        labels.append((path.stem, int(record), rhythm, path.parent.parent.name.split("_")[0]))
    samples = np.array([np.frombuffer(data, "<i2") for data in signals.values()], np.int64)
    described = pd.DataFrame(labels, columns=["fragment", "record", "rhythm", "danger_level"])
    return described.join(pd.DataFrame(samples).add_prefix("s"))
