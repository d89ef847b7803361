"""Clusters as points in two and three dimensions."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from centrolab.evaluation.cluster_indices import sample_rows
from centrolab.methods.diagnostics import Exhibit

_POINTS = 2000


def views(
    encoded: np.ndarray, own_units: pd.DataFrame | None, clusters: np.ndarray, names: list[str]
) -> list[Exhibit]:
    """`own_units` holds the same rows as the user wrote them, if they are up to three numbers."""
    shown = sample_rows(len(encoded), _POINTS, seed=0)
    note = "The marks are the centres: the mean of each cluster's rows."
    if len(shown) < len(encoded):
        note += f" {len(shown):,} of the {len(encoded):,} rows are drawn."

    def scatter(title: str, coordinates: pd.DataFrame) -> Exhibit:
        centres = coordinates.groupby(clusters).mean()
        by_cluster = shown[np.argsort(clusters[shown], kind="stable")]
        points = coordinates.iloc[by_cluster].set_axis(clusters[by_cluster])
        points, centres = (
            each.rename(index=names.__getitem__).rename_axis("cluster")
            for each in (points, centres)
        )
        return Exhibit(title, "scatter", points.dropna(), note, marks=centres)

    axes = _principal_axes(encoded, shown)
    exhibits = []
    for width in (2, 3):
        if own_units is not None and own_units.shape[1] == width:
            exhibits.append(scatter(f"Clusters in {width}-D", own_units))
        elif axes.shape[1] >= width:
            exhibits.append(scatter(f"Clusters in {width}-D", axes.iloc[:, :width]))
    line = axes if own_units is None else own_units
    if not exhibits and line.shape[1] == 1:
        exhibits.append(scatter("Clusters along one axis", line.assign(cluster=clusters + 1)))
    return exhibits


def _principal_axes(encoded: np.ndarray, sample: np.ndarray) -> pd.DataFrame:
    """All rows on up to three principal components of a sample; none if it does not vary."""
    rows = encoded[sample]
    if not np.ptp(rows, axis=0).any():
        return pd.DataFrame()
    pca = PCA(min(3, rows.shape[1], len(rows) - 1), random_state=0).fit(rows)
    shares = pca.explained_variance_ratio_
    titles = [f"PC {at} ({share:.0%} of variance)" for at, share in enumerate(shares, 1)]
    return pd.DataFrame(pca.transform(encoded), columns=titles).loc[:, shares > 1e-12]
