import subprocess
import sys
from io import BytesIO
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageColor

from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import PALETTE
from centrolab.reports.figures import chart_of, figure_png

KINDS = ["bars", "lines", "panels", "scatter", "heatmap"]
ODD = ["<script>", r"$\nosuch^$", "très bon 良好", "_under", "bell\a", "long " * 40]


def pixels(exhibit):
    return np.asarray(Image.open(BytesIO(figure_png(exhibit))).convert("RGB"))


def area(picture, colour):
    return (picture == ImageColor.getrgb(colour)).all(axis=-1).sum()


def texts(exhibit):
    drawing = ElementTree.fromstring(chart_of(exhibit).svg())
    return [each.text for each in drawing.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("kind", KINDS)
def test_odd_labels_stay_text_and_gaps_are_drawn_around(kind):
    values = np.random.default_rng(0).normal(size=(6, 3))
    values[1, 1], values[2, 0] = np.nan, np.inf
    exhibit = Exhibit(ODD[1], kind, pd.DataFrame(values, ODD, ODD[:3]), x_label=ODD[1])
    before = dict(matplotlib.rcParams.copy())
    assert pixels(exhibit).std() > 0
    assert {"<script>", ODD[1], "très bon 良好"} <= set(texts(exhibit))
    assert dict(matplotlib.rcParams.copy()) == before


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("cells", [[], [[np.nan, np.nan]], [[0, 0]]])
def test_a_chart_of_nothing_is_still_a_picture(kind, cells):
    assert figure_png(Exhibit("t", kind, pd.DataFrame(cells))).startswith(b"\x89PNG")


@pytest.mark.parametrize("names", [["a", "b"], ["a long name " * 3, "another long one " * 3]])
def test_bars_have_the_length_of_their_values(names):
    picture = pixels(Exhibit("t", "bars", pd.DataFrame({"p": [3, 3], "q": [1, np.nan]}, names)))
    assert area(picture, PALETTE[0]) / area(picture, PALETTE[1]) == pytest.approx(6, rel=0.2)


def test_a_small_class_is_as_dark_as_a_large_one_in_a_heat_map_of_counts():
    def dark(counts):
        return area(pixels(Exhibit("t", "heatmap", pd.DataFrame(counts))), PALETTE[0])

    assert dark([[900, 0], [0, 3]]) == pytest.approx(2 * dark([[900, 0], [0, 0]]), rel=0.05)


@pytest.mark.parametrize(("kind", "width"), [("scatter", 2), ("scatter", 3), ("lines", 2)])
def test_marks_are_drawn(kind, width):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(40, width)))
    data.index = data.index if kind == "lines" else data.index % 2
    plain = pixels(Exhibit("t", kind, data))
    assert (pixels(Exhibit("t", kind, data, marks=data[:2] * 0)) != plain).any()
    assert (pixels(Exhibit("t", kind, data, marks=data[:0])) == plain).all()


def test_a_large_scatter_is_sampled_and_keeps_its_small_group():
    data = pd.DataFrame(np.random.default_rng(0).random((100_000, 2)), ["common"] * 100_000)
    rare = pd.DataFrame([[9.0, 9.0]], ["rare"])
    exhibit = Exhibit("t", "scatter", pd.concat([data, rare]))
    assert "4,000 of 100,001 points" in chart_of(exhibit).note
    assert "8" in texts(exhibit)  # the axes reach the rare point
    assert len(chart_of(exhibit).svg()) < 100_000


def test_what_is_left_out_of_a_crowded_chart_is_stated():
    exhibit = Exhibit("t", "lines", pd.DataFrame(np.ones((3, 100))))
    assert chart_of(exhibit).note == "The first 60 of 100 columns are shown."
    assert any(text.endswith(" more") for text in texts(exhibit))


@pytest.mark.parametrize(("kind", "message"), [("table", "not a chart"), ("scatter", "not 1")])
def test_what_cannot_be_drawn_is_refused(kind, message):
    with pytest.raises(ValueError, match=message):
        figure_png(Exhibit("t", kind, pd.DataFrame([1])))


def test_matplotlib_loads_only_to_draw_and_pyplot_never():
    program = """
import sys, pandas
from centrolab.reports import figures, page, run_files
assert "matplotlib" not in sys.modules
figures.figure_png(figures.Exhibit("t", "scatter", pandas.DataFrame([[1, 2, 3]])))
assert "matplotlib.pyplot" not in sys.modules
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
