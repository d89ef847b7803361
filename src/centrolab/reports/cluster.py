"""The report of `cluster`, and its wording for the terminal."""

from typing import Any

import pandas as pd

from centrolab.evaluation.cluster_results import Clustering, ClusterOutcome, Part
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.formatting import MISSING, setting_text, settings_text
from centrolab.reports.page import Section, render_page

_INDEX_NAMES = {
    "silhouette": "silhouette",
    "davies_bouldin": "Davies-Bouldin",
    "partition_coefficient": "partition coefficient",
    "fowlkes_mallows": "Fowlkes-Mallows",
    "adjusted_rand": "adjusted Rand",
}
_FEATURES_SHOWN = 25
_PARTS_DRAWN = 12


def indices_text(metrics: dict[str, float]) -> dict[str, str]:
    return {
        title: f"{metrics[name]:z.3f}" for name, title in _INDEX_NAMES.items() if name in metrics
    }


def part_heading(clustering: Clustering, part: Part) -> str:
    rows, count = part.profiles.sizes.sum(), len(part.profiles.names)
    where = clustering.data if part.value is None else f"{clustering.within} = {part.value}"
    clusters = "1 cluster" if count == 1 else f"{count} clusters"
    return f"{where}: {rows:,} row{'s' * int(rows != 1)} in {clusters} ({part.count_reason})"


def published_beside_ours(published: dict[str, Any], ours: dict[str, Any], note: str) -> Exhibit:
    cells = {
        name: [str(value), setting_text(ours.get(name, MISSING))]
        for name, value in published.items()
    }
    table = pd.DataFrame(cells, index=["published", "ours"]).T.rename_axis("figure")
    return Exhibit("Published figures", "table", table, note)


def cluster_card(outcome: ClusterOutcome) -> str:
    """The description of a registered version."""
    clustering = outcome.clustering
    lines = [f"{outcome.clusterer} on {clustering.data}."]
    for part in clustering.parts:
        for name, (_, share, traits) in part.profiles.summary().iterrows():
            lines.append(f"Cluster {name}, {share} of its rows. {traits}")
    # Indented as code, so that Markdown leaves the user's text alone.
    return "\n".join(f"    {' '.join(line.split())}" for line in lines)


def render_cluster_report(outcome: ClusterOutcome) -> str:
    clustering = outcome.clustering
    metrics = clustering.metrics
    facts = {"clusters": f"{metrics['n_clusters']:.0f}"} | indices_text(metrics)
    paragraphs = [f"Clustered with {outcome.clusterer}."]
    if clustering.within is not None:
        paragraphs.append(
            f"Each value of {clustering.within!r} has its own clusters. The indices above are "
            "their means, weighted by rows."
        )
    sections = [Section("Summary", [" ".join(paragraphs)], facts=facts, notes=clustering.notes)]
    for position, part in enumerate(clustering.parts):
        details = _part_sections(clustering, part)
        if part.value is None:
            sections += details
        else:
            shown = details if position < _PARTS_DRAWN else details[:1]
            title = f"{clustering.within} = {part.value}"
            sections.append(Section(title, facts=indices_text(part.metrics), subsections=shown))
    if outcome.published is not None:
        sections.append(Section(f"Beside {outcome.source}", exhibits=[outcome.published]))
    record = [f"Settings: {settings_text(outcome.params)}.", f"Model: {outcome.model_uri}"]
    sections.append(Section("The run", record))
    return render_page(f"Clusters of {clustering.data}", sections)


def _part_sections(clustering: Clustering, part: Part) -> list[Section]:
    profiles = part.profiles
    exhibits = [Exhibit("Clusters", "table", profiles.summary())]
    if len(profiles.names) > 1 and profiles.measures:
        is_cut = len(profiles.measures) > _FEATURES_SHOWN
        order = f"The {_FEATURES_SHOWN} most telling." if is_cut else "The most telling first."
        exhibits += [
            Exhibit("Means and shares", "table", profiles.means(_FEATURES_SHOWN), order),
            Exhibit(
                "Distance from the mean of all rows",
                "heatmap",
                profiles.effects(_FEATURES_SHOWN),
                "In standard deviations. A gap counts as average.",
            ),
        ]
    if part.label_counts is not None and not part.label_counts.empty:
        title, note = f"Rows by {clustering.label}", "The label is not a feature."
        axes = {"x_label": str(clustering.label), "y_label": "cluster"}
        exhibits.append(Exhibit(title, "heatmap", part.label_counts, note, **axes))
    return [
        Section("Profiles", [f"{part_heading(clustering, part)}."], exhibits),
        Section("Views", exhibits=part.views),
        Section("Number of clusters", exhibits=_count_exhibits(part)),
        Section("The fit", exhibits=part.diagnostics),
    ]


def _count_exhibits(part: Part) -> list[Exhibit]:
    if part.counts is None:
        return []
    table = part.counts.rename(columns=_INDEX_NAMES | {"mean_rank": "mean rank"})
    note = (
        f"{part.findings['best_count']} clusters rank best. Lower is better for Davies-Bouldin and "
        "the rank, higher for the others."
    )
    if "fowlkes_mallows" in part.counts:
        note += " The label has one vote, through Fowlkes-Mallows."
    return [
        Exhibit("Indices for each count", "table", table, note),
        Exhibit("Indices by count", "lines", table.drop(columns="mean rank"), y_label="index"),
    ]
