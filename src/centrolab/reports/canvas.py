"""What every chart shares: the style, the margins, and the way to PNG and SVG.

Margins are worked out from the labels, because a layout engine draws each figure twice.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any
from unicodedata import east_asian_width

from centrolab.reports.formatting import shorten

PALETTE = (
    "#2563eb", "#ea580c", "#059669", "#c026d3", "#ca8a04", "#0891b2", "#dc2626", "#7c3aed",
    "#65a30d", "#78716c", "#93c5fd", "#fdba74", "#6ee7b7", "#f0abfc", "#fde047", "#164e63",
    "#fca5a5", "#c4b5fd", "#365314", "#7c2d12",
)  # fmt: skip
BLUE, ORANGE = PALETTE[:2]
INK, GREY = "#1e293b", "#94a3b8"
WIDTH, HEIGHT = 5.6, 3.3  # inches; two such charts fit side by side in a page
LINE = 0.19  # the height of a line of labels

_TITLE_HEIGHT = 0.35
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "date.converter": "concise",
    "grid.color": "#e2e8f0",
    "xtick.color": "#475569",
    "ytick.color": "#475569",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.7,
    "svg.fonttype": "none",  # the browser draws the text, in any script that it has a font for
    "svg.hashsalt": "centrolab",
}


def colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def text_width(texts: Iterable[str]) -> float:
    """About how many inches the longest text takes."""

    def width(letter: str) -> float:
        if east_asian_width(letter) in "WF":
            return 0.135
        return 0.09 if letter.isupper() or letter in "mw" else 0.07

    return max((sum(map(width, text)) for text in texts), default=0)


@dataclass
class Sheet:
    """The part of a matplotlib figure that a chart may fill. All lengths are in inches."""

    figure: Any
    width: float
    height: float

    def axes(
        self,
        left: float = 0.72,
        right: float = 0.2,
        bottom: float = 0.48,
        top: float = 0.12,
        **options: Any,
    ) -> Any:
        """Axes at these distances from the edges."""
        full_height = self.figure.get_figheight()
        width, height = self.width - left - right, self.height - bottom - top
        box = (left / self.width, bottom / full_height, width / self.width, height / full_height)
        axes = self.figure.add_axes(box, **options)
        if "projection" not in options:
            # Fixed places spare matplotlib from measuring every tick label.
            axes.xaxis.set_label_coords(0.5, -0.27 / height)
            axes.yaxis.set_label_coords((0.2 - left) / width, 0.5)
        axes.locator_params(nbins=5)
        return axes

    def text(self, x: float, y: float, text: str, **options: Any) -> None:
        self.figure.text(x, y, text, transform=self.figure.dpi_scale_trans, **options)

    def legend(self, names: Sequence[Any], colours: Sequence[str] = PALETTE) -> float:
        """List the series at the right edge, and return the margin that this needs."""
        labels = [shorten(name, 26) for name in names]
        if len(labels) > (room := min(int((self.height - 0.15) / LINE), len(colours))):
            labels[room - 1 :] = [f"and {len(labels) - room + 1} more"]
            colours = [*colours[: room - 1], "none"]
        left = self.width - text_width(labels) - 0.25
        for position, (label, shade) in enumerate(zip(labels, colours, strict=False)):
            y = self.height - 0.25 - position * LINE
            self.text(left, y, "■", color=shade)
            self.text(left + 0.16, y, label)
        return self.width - left + 0.15


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[Sheet], None]
    note: str = ""
    width: float = WIDTH
    height: float = HEIGHT

    def png(self) -> bytes:
        """The chart under its title."""
        return self._render("png", _TITLE_HEIGHT, dpi=100, pil_kwargs={"compress_level": 3})

    def svg(self) -> bytes:
        """The chart alone, for a page that has its own captions."""
        return self._render("svg", 0, dpi=150, metadata={"Date": None, "Creator": None})

    def _render(self, kind: str, title_height: float, **options: Any) -> bytes:
        from matplotlib import style
        from matplotlib.figure import Figure

        with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            figure = Figure((self.width, self.height + title_height))
            sheet = Sheet(figure, self.width, self.height)
            if title_height:
                title = shorten(self.title, int(self.width * 11))
                sheet.text(0.12, self.height + 0.1, title, size=10.5)
            self.draw(sheet)
            figure.savefig(picture := BytesIO(), format=kind, **options)
        return picture.getvalue()
