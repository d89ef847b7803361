"""What `cluster` finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from centrolab.evaluation.cluster_profiles import Profiles
from centrolab.evaluation.model import TableModel
from centrolab.methods.diagnostics import Exhibit


@dataclass
class Part:
    """The clusters of the whole table, or of the rows with one value of the `within` column."""

    value: str | None
    estimator: Any  # None where the rows make a single cluster
    profiles: Profiles
    counts: pd.DataFrame | None  # the indices for each count, if counts were compared
    count_reason: str
    metrics: dict[str, float]
    findings: dict[str, Any]  # what else the fit settled, such as a network's layers
    label_counts: pd.DataFrame | None  # rows by cluster and label
    views: list[Exhibit]
    diagnostics: list[Exhibit]  # the estimator's own


@dataclass
class Clustering:
    data: str
    label: str | None
    within: str | None
    parts: list[Part]
    model: TableModel
    memberships: pd.DataFrame  # for every row of the table
    notes: list[str]

    @property
    def metrics(self) -> dict[str, float]:
        """Each index as a mean over the parts by their rows, so `within` itself earns nothing."""
        table = pd.DataFrame([part.metrics for part in self.parts])
        sizes = np.array([part.profiles.sizes.sum() for part in self.parts])
        means = table.mul(sizes, axis=0).sum() / table.notna().mul(sizes, axis=0).sum()
        return means.to_dict() | {"n_clusters": len(self.model.classes)}


@dataclass
class ClusterOutcome:
    clustering: Clustering
    clusterer: str
    params: dict[str, Any]
    source: str = ""
    published: Exhibit | None = None
    run_id: str = ""
    model_uri: str = ""
    registered_as: str | None = None
    report: Path = field(default_factory=Path)
    memberships_file: Path = field(default_factory=Path)
