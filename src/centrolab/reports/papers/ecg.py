"""The subtype study of Li, Hong and Hu (2023), scored against the rhythm labels."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from centrolab.errors import UserError
from centrolab.evaluation.results import Ranking
from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.ecg import SubtypeClusterer


def subtypes(rankings: list[Ranking], published_counts: dict[int, int]) -> list[Exhibit]:
    """Cluster each level that the paper divides, at our elbow and at the paper's count."""
    task = rankings[0].task
    if task.audit is None:
        raise UserError("Subtypes are scored against rhythm labels: set data.audit to that column.")
    scores, exhibits = {}, []
    for level, count in published_counts.items():
        if str(level) not in task.target.classes:
            continue
        rows = np.flatnonzero(task.y == task.target.classes.index(str(level)))
        X, rhythms = task.X[rows], task.audit.iloc[rows].astype(str).to_numpy()
        at_elbow, at_count = (
            SubtypeClusterer(each, sampling_rate=task.sampling_rate, random_state=0).fit(X)
            for each in (None, count)
        )
        scores[f"level {level}"] = {
            "rows": len(rows),
            "subtypes in the paper": count,
            "ARI at that count": adjusted_rand_score(rhythms, at_count.labels_),
            "subtypes at our elbow": at_elbow.n_clusters_,
            "ARI at our elbow": adjusted_rand_score(rhythms, at_elbow.labels_),
        }
        members = pd.crosstab(rhythms, at_count.labels_).add_prefix("subtype ")
        own = at_count.diagnostics(Training(X, None, task.schema.names, [], task.row_numbers[rows]))
        own.append(Exhibit("Rhythms in each subtype", "heatmap", members.rename_axis(None)))
        exhibits += [replace(each, title=f"Level {level}: {each.title}") for each in own]
    note = "The adjusted Rand index (ARI) is 1 if the subtypes are the rhythms, and 0 for chance."
    table = pd.DataFrame.from_dict(scores, orient="index")
    return [Exhibit("Subtypes against the rhythm labels", "table", table, note), *exhibits]
