import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from centrolab.data.options import DataOptions
from centrolab.data.task import make_task
from centrolab.evaluation.splits import CVOptions, make_plan


def random_task(seed, rows=300, **roles):
    random = np.random.default_rng(seed)
    labels = random.choice(list("abc"), rows, p=[0.7, 0.2, 0.1]).astype(object)
    labels[:8] = ["one", "two", "two", *["five"] * 5]
    day = random.integers(rows // 5, size=rows)
    frame = pd.DataFrame({"x": random.random(rows), "y": labels, "day": day, "patient": day // 2})
    return make_task(DataOptions(target="y", **roles), frame)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scheme", ["folds", "holdout"])
@pytest.mark.parametrize(
    "roles", [{}, {"group": "patient"}, {"time": "day"}, {"group": "patient", "time": "day"}]
)
def test_no_split_shares_rows_groups_or_the_future(seed, scheme, roles):
    task = random_task(seed, **roles)
    plan = make_plan(task, CVOptions(scheme=scheme), seed, searching=True, nested=True)
    for outer, search in zip(plan.outer, plan.searches, strict=False):
        assert {row for split in search for rows in split for row in rows} <= set(outer.train)
    for train, test in plan.outer + [split for search in plan.searches for split in search]:
        assert len({*train, *test}) == len(train) + len(test)
        if task.groups is not None:
            assert not set(task.groups[train]) & set(task.groups[test])
        if task.times is not None:
            assert task.times[train].max() < task.times[test].min()


@pytest.mark.filterwarnings("ignore:The least populated class")
def test_folds_are_scikit_learns_and_repeats_differ():
    task = random_task(0)
    plan = make_plan(task, CVOptions(repeats=2), 3, searching=False, nested=False)
    oracle = StratifiedKFold(5, shuffle=True, random_state=3).split(task.X, task.y)
    assert [list(split.test) for split in plan.outer[:5]] == [list(test) for _, test in oracle]
    assert list(plan.outer[0].test) != list(plan.outer[5].test)


def test_grouped_folds_balance_the_classes_and_change_with_the_seed():
    task = random_task(0, rows=3000, group="patient")
    plan = make_plan(task, CVOptions(repeats=2), 0, searching=False, nested=False)
    for code in np.flatnonzero(np.bincount(task.y) > 100):
        shares = [
            (task.y[split.test] == code).sum() / (task.y == code).sum() for split in plan.outer
        ]
        assert shares == pytest.approx([0.2] * 10, abs=0.02)
    assert len({tuple(split.test) for split in plan.outer}) == 10


def test_a_large_table_gets_one_test_part_and_a_sampled_search_that_keeps_every_class():
    task = random_task(0, rows=60_000)
    plan = make_plan(task, CVOptions(), 0, searching=True, nested=True)
    ((outer,), ((inner,),)) = plan.outer, plan.searches
    searched = np.r_[inner.train, inner.test]
    assert len(outer.test) == 12_000
    assert len(searched) == pytest.approx(30_000 / (6 / 5) ** 0.5, abs=30)  # six classes
    assert set(task.y[searched]) == set(task.y[outer.train])
    assert "the table is large" in plan.description


@pytest.mark.parametrize(
    ("rows", "columns", "classes", "scheme", "outer", "inner"),
    [
        (2_000, 20, 3, "auto", 5, 3),
        (400, 1_000, 3, "auto", 5, 1),
        (2_000, 1_000, 3, "auto", 1, 1),
        (2_000, 5, 100, "auto", 1, 1),
        (2_000, 5, 100, "folds", 5, 3),
    ],
)
def test_width_and_classes_make_a_table_large(rows, columns, classes, scheme, outer, inner):
    frame = pd.DataFrame(np.random.default_rng(0).random((rows, columns)))
    task = make_task(DataOptions(target="y"), frame.assign(y=np.arange(rows) % classes))
    plan = make_plan(task, CVOptions(scheme), 0, searching=True, nested=True)
    assert (len(plan.outer), len(plan.searches[0])) == (outer, inner)
    assert ("one split" in plan.description) == (inner == 1)
    assert set(np.concatenate(plan.searches[0][0])) == set(plan.outer[0].train)
