import html
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import tdt
from tdt.base import registry

ROOT = Path(__file__).parents[2]


def test_the_site_builds_and_its_reference_has_every_name(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(build, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    pages = {page.stem: page.read_text("utf-8") for page in tmp_path.glob("reference/*.html")}
    headings = {"system": ("systems", "{}</h2>"), "command": ("commands", "tdt {}</h2>")}
    for entry in registry.entries():
        page, heading = headings.get(entry.kind, ("components", "{}</h3>"))
        assert ">" + heading.format(entry.name) in pages[page]
    words = " ".join(html.unescape(re.sub("<[^>]+>", " ", pages["components"])).split())
    assert "half_life float (> 0) 7.0 The days after which the factor is halfway" in words
    assert "Attributes:" not in words
    assert "tdt roi train [OPTIONS]" in pages["commands"]


def test_the_papers_page_names_only_what_is_registered():
    rows = re.findall(r"^\|.*", (ROOT / "docs/papers.md").read_text("utf-8"), re.MULTILINE)
    named = {name for row in rows for name in re.findall(r"`([^`]+)`", row.split("|")[3])}
    known = {("tdt " if e.kind == "command" else "") + e.name for e in registry.entries()}
    assert len(named) > 40
    assert named - known == set()


@pytest.mark.parametrize("field, value", [("version", tdt.__version__), ("license", "MIT")])
def test_the_citation_is_of_this_release(field, value):
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))[field] == value
