"""The usual glue that `sweeps.py` measures against; it runs in an environment of its own."""

import hydra
import mlflow
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SCORERS = ["accuracy", "balanced_accuracy", "precision_macro", "recall_macro", "f1_macro"]
ConfigStore.instance().store(
    "config", {"model": "kmeans", "C": 1.0, "tol": 1e-4, "max_iter": 300, "seed": 0}
)


@hydra.main(config_name="config", version_base="1.3")
def trial(config: DictConfig) -> float:
    if config.model == "kmeans":
        model = KMeans(3, tol=config.tol, max_iter=config.max_iter, random_state=config.seed)
    else:
        model = LogisticRegression(C=config.C, max_iter=500)
    folds = StratifiedKFold(5, shuffle=True, random_state=config.seed)
    pipeline = make_pipeline(StandardScaler(), model)
    scores = cross_validate(pipeline, *load_wine(return_X_y=True), cv=folds, scoring=SCORERS)
    with mlflow.start_run():
        for name, value in config.items():
            mlflow.log_param(name, value)
        for name, values in scores.items():
            mlflow.log_metric(name, values.mean())
    return float(scores["test_balanced_accuracy"].mean())


if __name__ == "__main__":
    trial()
