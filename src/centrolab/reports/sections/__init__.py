"""The parts of a report, as plain data that `reports.page` lays out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from centrolab.evaluation.results import Evaluation, ModelResult, Ranking
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import Chart


@dataclass(frozen=True)
class Section:
    """Shown in this order: facts, paragraphs, warnings, exhibits, notes, subsections."""

    title: str
    paragraphs: Sequence[str] = ()
    exhibits: Sequence[Exhibit | Chart] = ()
    facts: Mapping[str, str] = field(default_factory=dict)  # a few headline figures
    warnings: Sequence[tuple[str, str]] = ()  # heading and text
    notes: Sequence[str] = ()
    subsections: Sequence["Section"] = ()
    folded: bool = False

    def __bool__(self) -> bool:
        parts = (self.paragraphs, self.exhibits, self.facts, self.warnings, self.notes)
        return any(parts) or any(self.subsections)


def scored(ranking: Ranking) -> list[tuple[ModelResult, Evaluation]]:
    """The models that finished, the best first."""
    return [
        (each, each.evaluation) for each in ranking.results if each.evaluation and not each.error
    ]
