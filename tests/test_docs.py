"""The manual's commands and examples run, and its links lead somewhere."""

import os
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import curvezoo
from curvezoo.runtime.cli.main import main
from curvezoo.zoo import registry

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need Ray, a GPU, the network or minutes, and have tests of their own. Here their settings are checked.
ONLY_CHECKED = re.compile(r" tune |ray\.address|cuda|lightning|refresh=true| coupon")


@pytest.fixture
def workplace(tmp_path, monkeypatch, data_dir):
    """A folder with the files that the examples name, and the publishers' files already downloaded."""
    monkeypatch.chdir(tmp_path)
    Path(os.environ["XDG_DATA_HOME"], "curvezoo").mkdir()
    for source in ("fred", "ecb", "bundesbank"):
        Path(os.environ["XDG_DATA_HOME"], "curvezoo", source).symlink_to(data_dir / source)
    for role in registry.ROLES:
        monkeypatch.setitem(registry._parts, role, dict(registry.parts(role)))
    demo = curvezoo.data()
    fridays = pd.date_range(end=pd.Timestamp.today().normalize(), periods=600, freq="W-FRI", name="date")
    curves = demo.curve[-600:].set_axis(fridays)
    curves.to_csv("curves.csv")
    curves.to_excel("curves.xlsx")
    demo.macro[-600:].iloc[:, :2].set_axis(fridays).to_csv("macro.csv")
    level = 100 * np.exp(-0.08 * demo.curve["10Y"] + 0.0006 * np.arange(len(demo.curve)))
    pd.DataFrame({"level": level, "duration": 8.0}).to_csv("treasury_index.csv")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, workplace):
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python" and "curvezoo.tune(" not in block:
            exec(block, {"__name__": "__main__", "curvezoo": curvezoo})
        elif language == "yaml" and (name := re.match(r"# (mine/\S+?\.yaml)", block)):
            Path(name[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(name[1]).write_text(block)
        for line in re.findall(r"^curvezoo .*", block, re.M):
            arguments = shlex.split(line, comments=True)[1:]
            if "_tuned" in line:
                continue  # It needs what `tune` wrote, and the search's tests run it.
            if ONLY_CHECKED.search(line):
                arguments += ["--cfg", "job"]
            elif arguments[0] == "study":
                arguments += ["models=[m02,m18,default]"]
            elif arguments[0] == "forecast":
                arguments += ["forecast.max_age=100000"]
            elif arguments[0] == "explain":
                arguments += ["explain.every=50"]
            assert main(arguments) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
    for path in re.findall(r"`((?:zoo|compiler|runtime|conf|tests)/[\w/.]*)`", page.read_text()):
        assert (ROOT / path).exists(), path
