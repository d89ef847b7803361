import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from centrolab.evaluation.results import Outcome
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.page import Section, render_page, render_report

ATTACK = '"><script>document.title="run"</script>'


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data.strip())

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.tags if attribute in attrs]


def test_users_text_stays_text_everywhere():
    cells = pd.DataFrame({ATTACK: [1]}, pd.Index([ATTACK], name=ATTACK))
    exhibits = [Exhibit(ATTACK, kind, cells, ATTACK) for kind in ("heatmap", "bars")]
    exhibits.append(Exhibit(ATTACK, "table", cells.map(lambda _: ATTACK)))
    inner = Section(ATTACK, [ATTACK], folded=True)
    parts = ([ATTACK], exhibits, {ATTACK: ATTACK}, [(ATTACK, ATTACK)], [ATTACK], [inner])
    page = Parsed(render_page(ATTACK, [Section(ATTACK, *parts)]))
    assert "script" not in {tag for tag, _ in page.tags}
    assert ATTACK in page.texts
    assert page.values("alt") == [ATTACK]


def test_contents_lead_to_sections_and_leave_out_empty_ones():
    full = Section("Full", subsections=[Section("Hollow"), Section("Child", ["text"])])
    page = Parsed(render_page("t", [Section("Hollow", subsections=[Section("Hollow")]), full]))
    assert [link[1:] for link in page.values("href")] == page.values("id") == ["s1", "s1-1"]
    assert "Hollow" not in page.texts


def test_cells_keep_their_type_and_size():
    cells = {"n": [12345], "x": [0.25], "tiny": [2e-6], "gap": [np.nan], "kept": [True]}
    page = Parsed(
        render_page("t", [Section("s", [], [Exhibit("t", "table", pd.DataFrame(cells))])])
    )
    assert [text for text in page.texts if text][-5:] == ["12,345", "0.250", "2.0e-06", "–", "yes"]


def test_vast_exhibits_make_a_small_page():
    exhibits = [
        Exhibit("long", "table", pd.DataFrame(np.ones((50_000, 3)))),
        Exhibit("wide", "heatmap", pd.DataFrame(np.eye(700))),
    ]
    page = render_page("t", [Section("s", [], exhibits)])
    assert "The first 300 of 50,000 rows" in page
    assert len(page) < 200_000


def test_a_report_refers_to_nothing_outside_itself(ranked, table):
    text = render_report(Outcome("compare", [ranked(table())]))
    page = Parsed(text)
    assert {link[0] for link in page.values("href")} == {"#"}
    assert {source[:11] for source in page.values("src")} == {"data:image/"}
    assert not re.search(r"url\(|@import", text)


def test_chromium_shows_every_picture_and_runs_no_label(ranked, table, tmp_path):
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs chromium on PATH")
    frame = table([ATTACK, "$x$", "très bon", "良好", "long " * 50]).rename(columns={"age": ATTACK})
    report = render_report(Outcome("compare", [ranked(frame)]))
    (tmp_path / "report.html").write_text(report, encoding="utf-8")
    # The report forbids scripts, so a page around it does the measuring.
    (tmp_path / "probe.html").write_text(
        """<iframe src="report.html" width="1200" height="800" onload="
        const page = this.contentDocument, root = page.documentElement;
        document.title = [[...page.images].filter(image => image.naturalWidth).length,
          page.scripts.length, root.scrollWidth > root.clientWidth,
          page.body.innerText.includes('tr\\u00e8s bon')]"></iframe>"""
    )
    flags = [
        "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update", "--dump-dom",
        "--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}",
    ]  # fmt: skip
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [chromium, *flags, (tmp_path / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert f"<title>{report.count('<img')},0,false,true</title>" in shown
