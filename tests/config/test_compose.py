import pytest

from centrolab.config.compose import Request, compose_runs
from centrolab.config.estimators import build_recipe, build_space
from centrolab.config.folder import SHIPPED
from centrolab.config.overrides import parse_dimension
from centrolab.config.schema import to_yaml
from centrolab.errors import UserError
from centrolab.evaluation.space import Dimension


def configs(command, *overrides, **options):
    return [run.config for run in compose_runs(Request(command, overrides, **options))]


def test_compare_takes_every_pair_and_preprocessing_follows_the_model():
    found = configs("compare", "data=iris,wine", "model=knn,lightgbm")
    assert [(c.data.name, c.model["name"], c.preprocess.name) for c in found] == [
        ("iris", "knn", "standard"),
        ("iris", "lightgbm", "trees"),
        ("wine", "knn", "standard"),
        ("wine", "lightgbm", "trees"),
    ]
    assert configs("train", "model=knn", "preprocess=raw")[0].preprocess.scaler is None


def test_a_value_pins_and_a_range_replaces_only_where_the_model_has_the_parameter():
    svm, knn = configs(
        "compare", "data=iris", "model=svm,knn", "model.gamma=2", "model.C=interval(5,9)"
    )
    assert svm.model["search_space"]["C"] == "interval(5,9)"
    assert "gamma" not in svm.model["search_space"]
    assert (svm.model["gamma"], svm.model["C"]) == (2, 5)
    assert not {"C", "gamma"} & {*knn.model, *knn.model["search_space"]}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("interval(0, 1)", Dimension(low=0, high=1)),
        ("tag(log, interval(0.1, 9))", Dimension(low=0.1, high=9, log=True)),
        ("int(interval(1, 9))", Dimension(low=1, high=9, integer=True)),
        ("range(2, 10, 4)", Dimension(low=2, high=10, step=4, integer=True)),
        ("choice(null, 'a b', 3)", Dimension(choices=[None, "a b", 3])),
        ("1,2", Dimension(choices=[1, 2])),
        ({"range": [2, 3], "when": {"k": "poly"}}, Dimension(choices=[2, 3], when={"k": ["poly"]})),
    ],
)
def test_ranges_read_as_in_the_hydra_sweeper(spec, expected):
    assert parse_dimension("x", spec) == expected


@pytest.mark.parametrize(
    ("override", "hint"),
    [
        ("tune.trails=5", "'tune.trials'"),
        ("trials=5", "'tune.trials'"),
        ("tun.trials=5", "'tune.trials'"),
        ("model.alpah=0.2", "'model.alpha'"),
        ("model=lightgmb", "'lightgbm'"),
        ("data=vine", "'wine'"),
        ("tune.sampler=tep", "'tpe'"),
        ("cv.folds=many", "cv.folds"),
        ("cv.folds=1", "cv.folds must be between"),
        ("seed=1,2", "add -m"),
        ("model.alpha=interval(1,0)", "must rise"),
        ("model.alpha=interval(0,", "quote a value"),
        ("experiment=health_profiles", "centrolab cluster"),
    ],
)
def test_a_mistake_names_its_fix(override, hint):
    with pytest.raises(UserError, match=hint) as caught:
        configs("tune", override)
    assert "\n" not in str(caught.value)


def test_bare_text_that_hydra_refuses_is_text():
    (config,) = configs("train", "model=knn", "data.decimal=,", "tracking.experiment=größe & co")
    assert (config.data.decimal, config.tracking.experiment) == (",", "größe & co")


def test_multirun_crosses_its_lists():
    request = Request(
        "train", ["model=knn", "model.n_neighbors=1,3", "seed=range(2)"], multirun=True
    )
    found = [(run.config.model["n_neighbors"], run.config.seed) for run in compose_runs(request)]
    assert found == [(1, 0), (1, 1), (3, 0), (3, 1)]


@pytest.mark.parametrize("name", ["${x}", "a\\${x}", "größe, [1]", "null", "1e3"])
def test_given_text_stays_text_through_a_stored_config(name, tmp_path):
    (config,) = configs("train", "model=knn", given={"data.target": name})
    (tmp_path / "config.yaml").write_text(to_yaml(config), encoding="utf-8")
    assert config.data.target == name
    assert configs("train", config_file=tmp_path / "config.yaml") == [config]


def test_a_users_folder_adds_models_and_replaces_shipped_ones(tmp_path):
    (tmp_path / "model").mkdir()
    for name in ("bayes", "knn"):
        (tmp_path / "model" / f"{name}.yaml").write_text("_target_: sklearn.naive_bayes.GaussianNB")
    found = configs("compare", "data=iris", "model=bayes,knn", config_dir=tmp_path)
    assert {config.model["_target_"] for config in found} == {"sklearn.naive_bayes.GaussianNB"}


def test_the_stored_config_has_no_credentials():
    uris = [
        "tracking.uri='http://me:s3cret@127.0.0.1:1'",
        "tune.storage='postgresql://h/db?password=s3cret'",
    ]
    assert "s3cret" not in to_yaml(configs("tune", *uris)[0])


def test_composition_leaves_a_callers_hydra_alone(tmp_path):
    from hydra import compose, initialize_config_dir

    (tmp_path / "own.yaml").write_text("answer: 42")
    with initialize_config_dir(str(tmp_path), version_base="1.3"):
        configs("train", "model=knn")
        assert compose("own").answer == 42


def test_a_missing_extra_gives_the_install_command():
    (config,) = configs("train", "model=xgboost", "model._target_=not_installed.Classifier")
    with pytest.raises(UserError, match=r'pip install ".\[xgboost\]"'):
        build_recipe(config, "accuracy")


@pytest.mark.parametrize("model", sorted(path.stem for path in (SHIPPED / "model").glob("*.yaml")))
def test_every_shipped_model_builds_with_its_space(model):
    (config,) = configs("tune", f"model={model}", "data.sampling_rate=250", "seed=7")
    estimator = build_recipe(config, "accuracy").estimator
    assert set(build_space(config, estimator)) == set(config.model["search_space"])
    assert estimator.get_params().get("random_state", 7) == 7
