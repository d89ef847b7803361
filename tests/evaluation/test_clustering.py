import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from centrolab.config.cluster import build_cluster_recipe, compose_cluster
from centrolab.config.compose import Request
from centrolab.config.estimators import build_steps
from centrolab.data.schema import Column
from centrolab.errors import UserError
from centrolab.evaluation.cluster_indices import Indices, compare_counts
from centrolab.evaluation.cluster_profiles import describe
from centrolab.evaluation.cluster_table import make_cluster_table
from centrolab.evaluation.clustering import cluster_table
from centrolab.methods.fuzzy import FuzzyCMeans
from centrolab.reports.blocks import block_of


@pytest.fixture
def cluster(tmp_path):
    def run(frame, *overrides, **given):
        frame.to_csv(tmp_path / "table.csv", index=False)
        given = {key.replace("_", ".", 1): value for key, value in given.items()}
        request = Request("cluster", overrides, given | {"data.path": str(tmp_path / "table.csv")})
        config = compose_cluster(request)
        table = make_cluster_table(config.data, config.cluster.within)
        return cluster_table(table, build_steps(config), build_cluster_recipe(config))

    return run


def blobs(count, width=5, rows=240):
    centres = 12 * np.eye(count, width) if count <= width else 12.0 * np.arange(count)[:, None]
    X, kinds = make_blobs(rows, centers=centres, random_state=0)
    return pd.DataFrame(X).add_prefix("x"), kinds


@pytest.mark.parametrize("clusterer", ["fuzzy_cmeans", "adaptive_kmeans", "subtypes"])
@pytest.mark.parametrize("count", [3, 5])
def test_finds_the_number_of_clusters(cluster, clusterer, count):
    frame, kinds = blobs(count)
    found = cluster(frame, f"clusterer={clusterer}", "preprocess=raw")
    assert found.metrics["n_clusters"] == count
    assert metrics.adjusted_rand_score(kinds, found.memberships["cluster"]) > 0.98


def test_indices_agree_with_scikit_learn():
    X, labels = make_blobs(200, centers=4, random_state=0)
    clusters = KMeans(3, random_state=0).fit_predict(X)
    labels[:20] = -1
    assert Indices(X, labels, 0).of(clusters, None) == pytest.approx(
        {
            "silhouette": metrics.silhouette_score(X, clusters),
            "davies_bouldin": metrics.davies_bouldin_score(X, clusters),
            "fowlkes_mallows": metrics.fowlkes_mallows_score(labels[20:], clusters[20:]),
            "adjusted_rand": metrics.adjusted_rand_score(labels[20:], clusters[20:]),
        }
    )


def test_counts_are_compared_at_the_fuzzifier_of_the_largest():
    class Falling(FuzzyCMeans):
        def fit(self, X):
            self.m = 4 / self.n_clusters + 0.5 if self.m == "auto" else self.m
            return super().fit(X)

    X = make_blobs(100, random_state=0)[0]
    table = compare_counts(Falling(random_state=0), range(2, 5), Indices(X, None, 0), ["m"])
    expected = FuzzyCMeans(2, m=1.5, random_state=0).fit(X).partition_coefficient_
    assert table.loc[2, "partition_coefficient"] == pytest.approx(expected)


def test_a_label_is_scored_against_and_is_no_feature(cluster):
    frame, kinds = blobs(3)
    labelled = cluster(frame.assign(Kind=kinds), "model.n_clusters=3", data_target="kind")
    plain = cluster(frame, "model.n_clusters=3")
    pd.testing.assert_frame_equal(labelled.memberships, plain.memberships)
    assert labelled.metrics["adjusted_rand"] == labelled.metrics["fowlkes_mallows"] == 1
    assert "adjusted_rand" not in plain.metrics
    assert labelled.parts[0].label_counts.max().tolist() == [80, 80, 80]


def test_profiles_are_in_the_users_units(cluster):
    frame = pd.DataFrame(
        {
            "income": [20_000, 21_000, 22_000, np.nan, 80_000, 82_000, 84_000, 86_000],
            "age": [20, 22, 24, 26, 60, 62, 64, 66],
            "home": ["rents"] * 4 + ["owns"] * 4,
        }
    )
    profiles = cluster(frame, "model.n_clusters=2").parts[0].profiles
    means = profiles.means(10)
    assert means.loc["income"].tolist() == ["21,000", "83,000", "56,429"]
    assert means.loc["income missing"].tolist() == ["25%", "0%", "12%"]
    assert set(profiles.traits(0)) == {
        "income: 21,000 (all: 56,429)",
        "age: 23 (all: 43)",
        "home = rents: 100% (all: 50%)",
    }


def test_a_nearly_empty_column_sets_no_cluster_apart():
    X = np.full((100, 1), np.nan)
    X[[0, 99], 0] = 1, 9
    profiles = describe(X, [Column("rare", "rare", "number")], np.repeat([0, 1], 50), ["1", "2"])
    assert profiles.traits(0) == []


def test_within_gives_each_value_its_own_clusters(cluster):
    (two, two_kinds), (four, four_kinds) = blobs(2), blobs(4)
    frame = pd.concat(
        [
            two.assign(site="north", kind=two_kinds),
            four.assign(site="south", kind=four_kinds),
            two[:2].assign(site="tiny", kind=0),
            two[:1].assign(site=None, kind=0),
        ],
        ignore_index=True,
    )
    found = cluster(frame, cluster_within="site", data_target="kind")
    assert [len(part.profiles.names) for part in found.parts] == [2, 4, 1]
    assert found.metrics["adjusted_rand"] == pytest.approx(1)
    sites = found.memberships["cluster"].str.split().str[0]
    assert sites.tolist() == frame["site"].fillna("unusable").tolist()
    np.testing.assert_allclose(found.memberships.filter(like="membership")[:-1].sum(axis=1), 1)
    assert found.model.predict(frame[:1].assign(site="west"))["prediction"].item() == "unusable"


@pytest.mark.parametrize(("width", "drawn"), [(1, [2]), (2, [2]), (3, [2, 3]), (6, [2, 3])])
def test_views_show_every_cluster_and_its_centre(cluster, width, drawn):
    frame = pd.DataFrame(make_blobs(90, width, random_state=0)[0] * 100).add_prefix("x")
    found = cluster(frame, "model.n_clusters=3")
    views = found.parts[0].views
    assert [view.data.shape[1] for view in views] == drawn
    for view in views:
        pd.testing.assert_frame_equal(view.marks, view.data.groupby(level=0).mean())
        assert block_of(view).source.startswith("data:image")
    if width <= 3:
        expected = frame.groupby(found.memberships["cluster"]).mean()
        np.testing.assert_allclose(views[-1].marks[frame.columns], expected)


def test_merged_centres_are_reported(cluster):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 30))).add_prefix("x")
    notes = " ".join(cluster(frame, "model.n_clusters=3", "model.m=2").notes)
    assert "centres coincide" in notes
    assert "no clear gaps" in notes


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.n_clusters=500", "too few distinct rows to find 500"),
        ("model.n_clusters=0", "must be 'auto' or from 1"),
        ("model.m=0.5", "above 1, got 0.5"),
        ("model.max_itr=3", "Nearest: 'max_iter'"),
        ("model=knn", "There is no clusterer 'knn'"),
        ("cluster.min_clusters=12", "must rise"),
        ("cluster.within=x0", "has 240 values"),
        ("cluster.within=y", "'y'"),
    ],
)
def test_bad_settings_are_named(cluster, override, message):
    with pytest.raises(UserError, match=message):
        cluster(blobs(3)[0], override)
