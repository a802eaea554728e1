import json
import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tdt.cli.main import command

# Seeded, and without deadlines: the first example compiles kernels.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TDT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return lambda *words: CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def jsonl(tmp_path):
    def write(stories, name="stories.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(story) + "\n" for story in stories), "utf-8")
        return path

    return write
