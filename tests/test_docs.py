"""The manual's `sh` and `python` examples run, in order, from a folder with one table in it."""

import re
import shlex
import shutil
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from centrolab.cli.main import main
from centrolab.config.schema import Config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
# These run until they are stopped, or for minutes; other tests cover them.
NOT_RUN = re.compile(r"centrolab (ui|serve)|experiment=")


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [(language, code) for language, code in found if language in languages]


def write_loans():
    random = np.random.default_rng(0)
    income, amount = random.lognormal(10, 0.4, (2, 200)).round()
    region = random.choice(["north", "south"], 200)
    default = np.where(amount / income + random.normal(0, 0.3, 200) > 1.4, "yes", "no")
    columns = {"income": income, "amount": amount, "region": region, "default": default}
    pd.DataFrame(columns).rename_axis("loan_id").to_csv("loans.csv")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "sh", "python")], ids=lambda p: p.stem
)
def test_examples_run(page, workdir):
    write_loans()
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, code in blocks(page, "sh", "python"):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("centrolab ") and not NOT_RUN.search(line):
                assert main(shlex.split(line, comments=True)[1:]) == 0, line


def test_the_example_model_file_works(workdir):
    ((_, text),) = blocks(ROOT / "docs" / "architecture.md", "yaml")
    (workdir / "model").mkdir()
    (workdir / "model" / "extra_trees.yaml").write_text(text)
    assert main(["tune", "--config-dir", ".", "model=extra_trees", "tune.trials=4"]) == 0


def test_the_reference_names_every_key():
    reference = (ROOT / "docs" / "config.md").read_text(encoding="utf-8")
    sections = [each for each in fields(Config) if is_dataclass(each.type)]
    keys = [f"{section.name}.{each.name}" for section in sections for each in fields(section.type)]
    assert [key for key in keys if f"`{key}`" not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
