import numpy as np
import pandas as pd
import pytest

from centrolab.data.checks import leaking_columns, repeated_rows
from centrolab.data.options import DataOptions
from centrolab.data.task import make_task

ROWS = 1_500
RANDOM = np.random.default_rng(0)
Y = RANDOM.choice(4, ROWS, p=[0.7, 0.2, 0.07, 0.03])
CHANCE = RANDOM.random(ROWS)
NOISE = pd.DataFrame(RANDOM.normal(size=(ROWS, 30))).add_prefix("noise").assign(y=Y)


def task_of(frame, **options):
    return make_task(DataOptions(target="y", **options), frame)


def leaks(frame, **options):
    return [
        (leak.columns, leak.score is None) for leak in leaking_columns(task_of(frame, **options))
    ]


@pytest.mark.parametrize(
    ("cells", "is_copy"),
    [
        (Y, True),
        (np.array([7.5, -1, 1e9, 1e9 + 1])[Y], True),
        (np.array(["d", "a", "c", "b"])[Y], True),
        (np.where(CHANCE < 0.4, np.nan, Y), True),
        (np.where(Y == 2, np.nan, Y), False),
        (np.array([2, 0, 3, 1])[Y] + CHANCE / 2, False),
        (np.where(CHANCE < 0.005, (Y + 1) % 4, Y), False),
        ([f"{code}-{int(chance * 5)}" for code, chance in zip(Y, CHANCE, strict=True)], False),
    ],
    ids=["same", "recoded", "text", "gappy", "gap as code", "jittered", "mistyped", "subcodes"],
)
def test_the_target_is_found_in_any_coding(cells, is_copy):
    assert leaks(NOISE.assign(leak=cells)) == [(["leak"], is_copy)]


def test_a_one_hot_target_is_found_but_not_one_trait_of_a_class():
    flags = pd.get_dummies(Y, prefix="is", drop_first=True, dtype=int)
    assert leaks(NOISE.join(flags)) == [(["is_1", "is_2", "is_3"], True)]
    assert leaks(NOISE.join(flags["is_1"])) == []


def test_a_column_filled_for_one_class_only_is_found():
    frame = NOISE.assign(y=Y == 3, recovered=np.where(Y == 3, CHANCE, np.nan))
    assert leaks(frame) == [(["recovered"], False)]


def test_a_class_of_one_row_hides_no_leak():
    assert leaks(NOISE.assign(y=[9, *Y[1:]], leak=Y + CHANCE / 2)) == [(["leak"], False)]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_strong_honest_columns_are_no_leak(name):
    assert leaking_columns(make_task(DataOptions(builtin=name))) == []


@pytest.mark.parametrize("rows_each", [1, 2])
def test_many_categories_are_no_leak(rows_each):
    frame = NOISE.assign(code=[f"c{row // rows_each:04}" for row in range(ROWS)])
    frame = frame.assign(y=np.sort(Y)) if rows_each == 1 else frame
    assert leaks(frame, categorical=["code"]) == []


def test_repeated_rows_and_traits_of_a_group_are_no_leak():
    repeated = NOISE.iloc[np.repeat(np.arange(200), 20)].assign(y=lambda frame: frame["y"] > 0)
    assert leaks(repeated) == []
    patients = repeated.assign(patient=repeated.index, town=[f"t{n}" for n in repeated.index])
    assert leaks(patients, group="patient") == []


def test_repeats_are_counted_as_pandas_counts_them():
    frame = pd.DataFrame(np.random.default_rng(1).choice([0, 1, 2, np.nan], (400, 4)))
    frame = frame.add_prefix("x").assign(y=Y[:400])
    assert repeated_rows(task_of(frame)).in_training == frame.duplicated().sum() > 0


def test_repeats_count_only_across_groups():
    twice = pd.concat([NOISE[:100]] * 2)
    assert repeated_rows(task_of(twice.assign(g=twice.index), group="g")).in_training == 0
    assert repeated_rows(task_of(twice.assign(g=range(200)), group="g")).in_training == 100
