import numpy as np
import pandas as pd
import pytest

from centrolab.data.options import DataOptions
from centrolab.data.task import make_task
from centrolab.errors import UserError

TABLE = pd.DataFrame({"debt": [1, 6, 3, 4], "pay": [2, 0, None, 8], "y": [0, 1, 0, 1]})


def ratio_task(per, table=TABLE):
    derive = {"burden": {"column": "debt", "per": per}}
    return make_task(DataOptions(target="y", drop=["debt", "pay"], derive=derive), table)


def test_a_ratio_needs_both_columns_and_has_a_gap_where_it_is_undefined():
    task = ratio_task("PAY")
    np.testing.assert_array_equal(task.X.ravel(), [0.5, np.nan, np.nan, 0.5])
    assert task.schema.inputs == task.schema.numeric_inputs == list(task.example) == ["debt", "pay"]
    with pytest.raises(UserError, match="'pay'"):
        task.schema.matrix(TABLE[["debt"]])


def test_a_ratio_to_text_names_the_column():
    with pytest.raises(UserError, match="'pay' must hold numbers"):
        ratio_task("pay", TABLE.assign(pay=list("abcd")))
