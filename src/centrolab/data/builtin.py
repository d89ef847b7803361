"""The data sets that can be asked for by name."""

import os
from pathlib import Path

import pandas as pd

from centrolab.data.readers import read_table

_FILES = {
    "credit_g": ("german_credit/credit_g.csv", "class"),
    "brfss": ("brfss2015/diabetes_binary_health_indicators_BRFSS2015.csv.gz", "Diabetes_binary"),
    "brfss_three_class": ("brfss2015/diabetes_012_health_indicators_BRFSS2015.csv.gz", 1),
    "ecg_fragments": ("ecg/fragments_samples.csv.gz", "danger_level"),
    **{
        name: (f"keel/{name}.csv", -1)
        for name in "hayes_roth new_thyroid car thyroid winequality_red yeast shuttle".split()
    },
    "dry_bean": ("benchmark/dry_bean.csv.gz", -1),
    "shuttle_full": ("benchmark/shuttle_full.csv.gz", -1),
}
BUILTIN_NAMES = ("iris", "wine", "breast_cancer", "digits", *_FILES)


def load_builtin(name: str) -> pd.DataFrame:
    if name in _FILES:
        file, target = _FILES[name]
        return read_table(Path(os.environ["CENTROLAB_DATA"], file), target=target)
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    frame = bunch.data.assign(target=bunch.target_names.astype(str)[bunch.target])
    frame.attrs = {"target": "target", "notes": []}
    return frame
