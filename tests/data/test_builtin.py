import gzip
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest
from sklearn import datasets

from centrolab.data import builtin
from centrolab.data.builtin import BUILTIN_NAMES, CATALOGUE, load_builtin
from centrolab.errors import UserError

TINY = "@relation t\n@attribute x real\n@attribute class {a,b}\n@data\n1.5,a\n2.5,b\n3.5,a\n"


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def publisher(monkeypatch, tmp_path):
    """A local server that stands in for every publisher, and an empty cache."""
    server = HTTPServer(("127.0.0.1", 0), Publisher)
    server.requests, server.status, server.body, server.withheld = 0, 200, b"", 0
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    for name, entry in CATALOGUE.items():
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        monkeypatch.setitem(CATALOGUE, name, replace(entry, url=url))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("CENTROLAB_CACHE", str(tmp_path / "cache"))
    yield server
    server.shutdown()
    thread.join()
    server.server_close()


@pytest.fixture
def tiny_car(monkeypatch, publisher):
    entry = replace(CATALOGUE["car"], target="Class", columns=2, classes={"a": 2, "b": 1})
    monkeypatch.setitem(CATALOGUE, "car", entry)
    monkeypatch.delenv("CENTROLAB_DATA", raising=False)
    publisher.body = zipped({"car.dat": TINY})


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def as_published(name, folder):
    """The publisher's form of a data set, rebuilt from the local copies."""
    entry = CATALOGUE[name]
    if name == "credit_g":
        return (folder / "german_credit/credit-g.arff").read_bytes()
    if name == "ecg_fragments":
        files = (folder / "ecg/ecg-fragment-high-risk-label-1.0.0").glob("*/frag/*")
        return zipped({f"release/{Path(*f.parts[-3:])}": f.read_bytes() for f in files})
    if name == "brfss":
        return zipped({entry.member: gzip.decompress((folder / entry.file).read_bytes())})
    if name == "shuttle":
        header = "".join(f"@attribute a{at} integer [0, 9]\n" for at in range(10))
        rows = (folder / entry.file).read_text().split("\n", 1)[1]
        return zipped({entry.member: f"@relation shuttle\n{header}@data\n{rows}"})
    return zipped({entry.member: (folder / "keel/dat" / entry.member).read_bytes()})


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_scikit_learn_sets_carry_their_class_names(name):
    frame, bunch = load_builtin(name), getattr(datasets, f"load_{name}")()
    assert frame.attrs["target"] == "target"
    assert frame["target"].dtype == "str"
    assert list(frame["target"]) == [str(bunch.target_names[code]) for code in bunch.target]
    assert (frame.drop(columns="target").to_numpy() == bunch.data).all()


@pytest.mark.parametrize("name", CATALOGUE)
def test_local_copies_match_the_catalogue(name, shared_data, publisher):
    frame, entry = load_builtin(name), CATALOGUE[name]
    assert frame.shape[1] == entry.columns
    assert frame[frame.attrs["target"]].value_counts().to_dict() == entry.classes
    assert publisher.requests == 0


@pytest.mark.parametrize(
    "name",
    "credit_g ecg_fragments brfss shuttle hayes_roth new_thyroid car winequality_red".split(),  # noqa: SIM905
)
def test_a_download_gives_the_local_table(name, shared_data, publisher, monkeypatch):
    local = load_builtin(name)
    publisher.body = as_published(name, shared_data)
    monkeypatch.delenv("CENTROLAB_DATA")
    downloaded = load_builtin(name)
    pd.testing.assert_frame_equal(downloaded, local, check_exact=True)
    assert downloaded.attrs == local.attrs
    assert publisher.requests == 1


def test_a_set_is_downloaded_once(tiny_car, publisher, tmp_path):
    first, second = load_builtin("car"), load_builtin("car")
    assert first.to_dict("list") == {"x": [1.5, 2.5, 3.5], "Class": ["a", "b", "a"]}
    assert first.equals(second)
    assert publisher.requests == 1
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["car.zip"]


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("status", 404, "404"),
        ("withheld", 10, "connection ended"),
        ("body", b"<html>Please sign in</html>", "not the expected archive"),
        ("body", zipped({"other.dat": TINY}), "holds no car.dat"),
        ("body", zipped({"car.dat": TINY + "4,b\n"}), r"shape \(4, 2\), not \(3, 2\)"),
        ("body", zipped({"car.dat": TINY.replace("3.5,a", "3.5,b")}), "classes"),
    ],
    ids=["gone", "cut short", "web page", "other file", "shape", "classes"],
)
def test_a_bad_download_is_not_kept(setting, value, cause, tiny_car, publisher, tmp_path):
    setattr(publisher, setting, value)
    with pytest.raises(UserError, match=cause):
        load_builtin("car")
    assert not list((tmp_path / "cache").iterdir())


def test_an_oversized_download_is_stopped(tiny_car, monkeypatch):
    monkeypatch.setattr(builtin, "MAX_DOWNLOAD_BYTES", 50)
    with pytest.raises(UserError, match="far larger"):
        load_builtin("car")


def test_offline_the_error_says_what_to_put_where(tiny_car, publisher, tmp_path):
    publisher.shutdown()
    publisher.server_close()
    with pytest.raises(UserError) as raised:
        load_builtin("car")
    by_hand = tmp_path / "cache" / "car.zip"
    assert f"Save {CATALOGUE['car'].url} as {by_hand}" in str(raised.value)
    assert str(Path("$CENTROLAB_DATA/keel/car.csv")) in str(raised.value)

    by_hand.write_bytes(b"something else")
    with pytest.raises(UserError, match="Delete it"):
        load_builtin("car")
    by_hand.write_bytes(publisher.body)
    assert len(load_builtin("car")) == 3


def test_a_mistyped_name_gets_the_nearest():
    assert len(BUILTIN_NAMES) == 17
    with pytest.raises(UserError, match="'credit_g'"):
        load_builtin("credit-g")
