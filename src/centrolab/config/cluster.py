"""The config of `centrolab cluster`, and the clusterer that it describes."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from centrolab.config.compose import Request, compose_one
from centrolab.config.estimators import build
from centrolab.config.schema import PreprocessOptions, TrackingOptions
from centrolab.data.options import DataOptions
from centrolab.errors import UserError
from centrolab.evaluation.clustering import ClusterOptions, ClusterRecipe

# Keys of a clusterer file that are for centrolab; all others go to the estimator.
_RESERVED = ("name", "n_clusters", "finds_own_count", "count_with", "same_for_all_counts")
_MAX_CLUSTERS = 1000


@dataclass
class ClusterPaper:
    source: str = ""
    published: dict[str, Any] = field(default_factory=dict)  # by the name of our figure
    note: str = ""


@dataclass
class ClusterConfig:
    seed: int = 0
    data: DataOptions = field(default_factory=DataOptions)
    clusterer: dict[str, Any] = field(default_factory=dict)
    preprocess: PreprocessOptions = field(default_factory=PreprocessOptions)
    cluster: ClusterOptions = field(default_factory=ClusterOptions)
    tracking: TrackingOptions = field(default_factory=TrackingOptions)
    paper: ClusterPaper = field(default_factory=ClusterPaper)


def compose_cluster(request: Request) -> ClusterConfig:
    """`model` is another word for `clusterer` here."""
    overrides = [re.sub(r"^([+~]*)model\b", r"\1clusterer", text) for text in request.overrides]
    config = compose_one("cluster", ClusterConfig, replace(request, overrides=overrides))
    low, high = config.cluster.min_clusters, config.cluster.max_clusters
    if not 2 <= low <= high <= _MAX_CLUSTERS:
        raise UserError(
            f"cluster.min_clusters and cluster.max_clusters must rise from 2 to at most "
            f"{_MAX_CLUSTERS}, not from {low} to {high}."
        )
    if config.data.path is not None:
        config.data.builtin = config.data.name = None
    return config


def build_cluster_recipe(config: ClusterConfig) -> ClusterRecipe:
    section = config.clusterer
    if "_target_" not in section:
        raise UserError("The clusterer needs a _target_: the class of its estimator.")
    count = None if section.get("n_clusters") == "auto" else section.get("n_clusters")
    if count is not None and not (type(count) is int and 1 <= count <= _MAX_CLUSTERS):
        raise UserError(
            f"The number of clusters must be 'auto' or from 1 to {_MAX_CLUSTERS}, not {count!r}."
        )
    estimator = build({k: v for k, v in section.items() if k not in _RESERVED}, config.seed)
    if not hasattr(estimator, "predict"):
        raise UserError(f"{section['_target_']} cannot place new rows: it has no `predict`.")
    return ClusterRecipe(
        estimator=estimator,
        count=count,
        finds_own_count=bool(section.get("finds_own_count")),
        counter=build(section.get("count_with"), config.seed) or estimator,
        same_for_all_counts=section.get("same_for_all_counts") or [],
        options=config.cluster,
        seed=config.seed,
    )
