from types import SimpleNamespace

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from centrolab.data.options import DataOptions
from centrolab.data.task import make_task
from centrolab.errors import UserError
from centrolab.reports.papers.ecg import subtypes


def rankings_of(shared_data, audit):
    table = pd.read_csv(shared_data / "ecg/fragments_samples.csv.gz").iloc[::4]
    options = DataOptions(target="danger_level", audit=audit, sampling_rate=250)
    return [SimpleNamespace(task=make_task(options, table))]


def test_subtypes_are_scored_against_the_rhythms(shared_data):
    scores, elbow, traces, members = subtypes(rankings_of(shared_data, "rhythm"), {1: 2, 9: 2})
    assert elbow.title == "Level 1: Elbow" and traces.data.shape == (721, 2)
    assert list(members.data.index) == ["VF", "VFL"]
    cells = members.data.stack()
    pairs = cells.index.repeat(cells).to_frame()
    expected = adjusted_rand_score(pairs.iloc[:, 0], pairs.iloc[:, 1])
    assert scores.data["ARI at that count"].to_dict() == {"level 1": pytest.approx(expected)}


def test_the_rhythm_column_must_be_named(shared_data):
    with pytest.raises(UserError, match=r"data\.audit"):
        subtypes(rankings_of(shared_data, None), {1: 2})
