"""Runs the code of each page of the manual, as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"^( *)```(python|bash)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PAGES = [page for page in sorted(DOCS.rglob("*.md")) if BLOCK.search(page.read_text("utf-8"))]
# A reader has one terminal, so a `cd` holds for the next block.
SHELL = """
import os, pathlib, subprocess

def run(lines):
    folder = pathlib.Path(__file__).with_name("folder")
    code = "\\n".join([*lines, 'printf %s "$PWD" > "$1"'])
    subprocess.run(["bash", "-euxo", "pipefail", "-c", code, "bash", folder], check=True)
    os.chdir(folder.read_text())
"""


def as_script(page):
    """The blocks in order, each on its own line number, so a traceback points into the page."""
    lines = [""] * (page.count("\n") + 1)
    for block in BLOCK.finditer(page):
        code = [line.removeprefix(block[1]) for line in block[3].splitlines()]
        if block[2] == "bash":
            code = [f"__import__('shell').run({code!r})"]
        first = page.count("\n", 0, block.start(3))
        lines[first : first + len(code)] = code
    return "\n".join(lines)


def run(page, folder):
    script = folder / "page.py"
    script.write_text(as_script(page), "utf-8")
    (folder / "shell.py").write_text(SHELL)
    (folder / "empty").mkdir()
    activated = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        [sys.executable, script],
        cwd=folder / "empty",
        env=os.environ | activated,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_code_runs(page, tmp_path):
    done = run(page.read_text("utf-8"), tmp_path)
    assert done.returncode == 0, f"{page.name}:\n{done.stderr[-3000:]}"


def test_blocks_share_names_and_files_and_a_failure_names_its_line(tmp_path):
    blocks = [
        ("python", "name = 'made'"),
        ("bash", "mkdir inner; cd inner; echo hello > made"),
        ("console", "exit 1"),
        ("python", "print(open(name).read())"),
        ("bash", "false | cat; echo unreached"),
    ]
    done = run("".join(f"```{kind}\n{code}\n```\n" for kind, code in blocks), tmp_path)
    assert (done.returncode, done.stdout.split()) == (1, ["hello"])
    assert 'page.py", line 14' in done.stderr
