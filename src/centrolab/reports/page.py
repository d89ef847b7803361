"""One HTML page that needs no network and runs no script."""

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from centrolab.evaluation.results import Outcome
from centrolab.reports.blocks import block_of
from centrolab.reports.sections import Section
from centrolab.reports.sections.outline import outline, report_title

__all__ = ["Section", "render_page", "render_report"]


def render_report(outcome: Outcome) -> str:
    return render_page(report_title(outcome), outline(outcome))


def render_page(title: str, sections: Sequence[Section]) -> str:
    """Empty sections are left out, and all text is escaped."""
    return _template().render(title=title, sections=sections).lstrip()


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("centrolab.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["block"] = block_of
    return environment.get_template("page.html.j2")
