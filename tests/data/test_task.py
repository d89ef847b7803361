import io

import numpy as np
import pandas as pd
import pytest

from centrolab.data.options import DataOptions
from centrolab.data.task import make_task
from centrolab.errors import UserError

ROWS = 60


def table(**columns):
    random = np.random.default_rng(0)
    base = {"x": random.normal(size=ROWS), "Class": np.resize(["a", "b"], ROWS)}
    return pd.DataFrame(base | columns)


def task_of(frame, target="Class", **options):
    return make_task(DataOptions(target=target, **options), frame)


def test_useless_columns_are_left_out_and_each_choice_is_stated():
    task = task_of(
        table(
            constant=1,
            empty=np.nan,
            customer_id=np.arange(ROWS) * 37,
            row=np.arange(ROWS),
            code=[f"K{at}" for at in range(ROWS)],
            comment=[f"the customer number {at} called us twice" for at in range(ROWS)],
            income=np.random.default_rng(1).choice(10**6, ROWS, replace=False),
        )
    )
    assert task.schema.names == ["x", "income"]
    notes = " ".join(task.notes)
    for name, reason in {
        "constant": "it is constant",
        "empty": "it is empty",
        "customer_id": "it is an identifier",
        "row": "it numbers the rows",
        "code": "it is an identifier",
        "comment": "it is free text",
    }.items():
        assert f"{name!r} is left out: {reason}" in notes


def test_options_drop_and_type_columns():
    frame = table(row=np.arange(ROWS), zone=np.resize([10, 20, 30], ROWS))
    task = task_of(frame, drop=["X"], numeric=["row"], categorical=["zone"])
    assert [(c.name, c.kind) for c in task.schema.columns] == [
        ("row", "number"),
        ("zone", "category"),
    ]


def test_dates_become_numbers_and_infinity_a_gap():
    task = task_of(
        table(
            day=pd.date_range("1970-01-02", periods=ROWS), x=[np.inf, *np.linspace(0, 1, ROWS - 1)]
        )
    )
    assert task.schema.names == ["x", "day", "day (month)", "day (weekday)"]
    np.testing.assert_array_equal(task.X[0], [np.nan, 1, 1, 4])


def test_spellings_of_one_category_are_merged_and_named():
    task = task_of(table(owner=np.resize(["Yes", "Yes", "yes ", "YES", "none", "NA"], ROWS)))
    assert task.schema.columns[1].categories == ["NA", "Yes", "none"]
    assert any("count as one category" in note for note in task.notes)


def test_a_category_that_pandas_reads_as_a_gap_keeps_its_meaning():
    frame = table(region=np.resize(["EU", "NA"], ROWS))
    task = task_of(frame)
    through_pandas = pd.read_csv(io.StringIO(frame.to_csv()))
    np.testing.assert_array_equal(task.schema.matrix(through_pandas)[0][:, 1], task.X[:, 1])
    with_gaps = task_of(table(region=np.resize(["EU", "NA", None], ROWS)))
    np.testing.assert_array_equal(with_gaps.X[:3, 1], [0, 1, np.nan])


@pytest.mark.parametrize("labels", [["<=50K", ">50K"], ["0.0", "1.0"], ["007", "8"], ["2", "10"]])
def test_labels_stay_as_written_in_natural_order(labels):
    assert task_of(table(Class=np.resize(labels, ROWS))).target.classes == labels


def test_rows_without_a_label_are_counted_and_left_out():
    task = task_of(table(Class=[None, "", *np.resize(["a", "b"], ROWS - 2)]))
    assert task.row_numbers[0] == 3
    assert "2 rows have no 'Class' and are left out." in task.notes


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("a", "only one class"),
        (np.linspace(0, 1, ROWS), "continuous"),
        (np.arange(ROWS) * 1000, "continuous"),
        ([f"n{at}" for at in range(ROWS)], "needs repeated labels"),
    ],
)
def test_a_target_that_cannot_be_learned_is_refused(labels, message):
    with pytest.raises(UserError, match=message):
        task_of(table(Class=labels))


def test_the_target_is_found_in_any_case_or_the_nearest_is_named():
    assert task_of(table(), "CLASS").target.name == "Class"
    with pytest.raises(UserError, match="'Class'"):
        task_of(table(), "Klass")


def test_costs_and_the_positive_class_go_by_name():
    frame = table(Class=np.resize(["no", "no", "yes"], ROWS))
    target = task_of(frame, costs={True: {False: 5}}).target  # as YAML reads `yes: {no: 5}`
    assert target.classes[target.positive] == "yes"
    np.testing.assert_array_equal(target.costs, [[0, 1], [5, 0]])
    with pytest.raises(UserError, match="names no class"):
        task_of(frame, positive="maybe")


def test_declared_features_come_out_of_compound_values():
    frame = table(
        status=np.resize(["male single", "female div"], ROWS), band=np.resize(["<9", "9+"], ROWS)
    )
    derive = {
        "sex": {"column": "status", "pattern": "^(male|female)"},
        "level": {"column": "band", "lookup": {"<9": 4, "9+": 20}},
    }
    task = task_of(frame, derive=derive, audit="sex")
    assert task.schema.columns[-2].categories == ["female", "male"]
    np.testing.assert_array_equal(task.X[:2, -2:], [[1, 4], [0, 20]])
    assert list(task.audit[:2]) == ["male", "female"]


def test_the_fingerprint_follows_the_content():
    changed = table()
    changed.loc[3, "x"] += 1e-9
    assert (
        task_of(table()).fingerprint == task_of(table()).fingerprint != task_of(changed).fingerprint
    )
