"""Writes a new plugin: an installable package with a working component and its test."""

import os
import re
from importlib.resources import files
from pathlib import Path

from tdt.base import InputError, registry, unknown
from tdt.report import output_folder

RESCORERS = ("rescorer", "normaliser", "reranker")
RESERVED = ("framework", "plugins", "none", "true", "false", "path", "sequence", "mapping", "any")
"""These would clash with tdt's own packages, with Python, or with a template's imports."""

USES = {
    "reader": "",
    "annotator": 'annotators.{name}.use = "{name}"\nviews.words.split = "size"',
    "analyzer": 'views.words.analyzer.use = "{name}"',
    "filter": 'views.words.filters.{name}.use = "{name}"',
    "weighting": 'views.words.weighting.use = "{name}"',
    "view": 'views.{name}.use = "{name}"\ncomparator.use = "mean"',
    "topic-model": 'topic_model.use = "{name}"',
    "comparator": 'comparator.use = "{name}"\nviews.titles.field = "title"',
    **dict.fromkeys(RESCORERS, 'rescorers.{name}.use = "{name}"'),
    "task": "thresholds.{name} = 0.1",
    "system": 'views.words.weighting.use = "okapi"',
}
"""For each kind, the lines that put it to work in a system."""

PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "tdt-{name}"
version = "0.1.0"
description = "The {kind} {name}, a plugin for tdt"
dependencies = ["tdt-framework"]

[project.entry-points."tdt.{group}"]
{name} = "{target}"
"""
TEST = """\
import tdt


def test_it_conforms():
    tdt.check_plugin("{name}", "{group}").require()
"""
SYSTEM_TEST = """\
from pathlib import Path

{test}

def test_it_beats_chance():
    system = Path(__file__).parents[1] / "{spec}"
    assert tdt.run("{task}", "synthetic", system=system).metrics["min_cost"] < 1
"""
README = """\
# {name}

The {kind} `{name}`, a plugin for tdt. Edit `{source}`.

```console
{commands}
```
"""


def new_plugin(name: str, kind: str, parent: str | os.PathLike[str] = ".") -> list[str]:
    """Writes the package into the folder `name`, and returns the commands that try it out.

    Args:
        name: What specs will call it: lower-case words, joined by hyphens.
        kind: A kind of component, "system", or a sort of rescorer: "normaliser" or "reranker".
        parent: The folder to make it in.
    """
    group, folder = "rescorer" if kind in RESCORERS else kind, Path(parent, name)
    _check(name, kind, group, folder)
    words, module = {"name": name, "kind": kind, "group": group}, f"tdt_{name.replace('-', '_')}"
    if kind == "system":
        source = spec = f"{module}/{name}.toml"
        target, code = module, '"""Holds the TOML file of the system."""\n'
    else:
        source, spec = f"{module}/__init__.py", "system.toml"
        title = "".join(word.title() for word in re.split("[-_]", name))
        template = files("tdt.conformance.templates") / f"{kind.replace('-', '_')}.py"
        code = template.read_text("utf-8").replace("Template", title).replace("template-name", name)
        target = f"{module}:{title}"
    texts, test = {f"{module}/__init__.py": code}, TEST.format(**words)
    commands = ["pip install --editable .", f"tdt plugins check {name} --kind {group}", "pytest"]
    if USES[kind]:
        texts[spec] = f'extends = "baseline"\n{USES[kind].format(name=name)}\n'
        test = SYSTEM_TEST.format(test=test, spec=spec, task=name if kind == "task" else "link")
        commands += [] if kind == "task" else [f"tdt link synthetic --system {spec} --out runs"]
    texts |= {
        "pyproject.toml": PROJECT.format(**words, target=target),
        "README.md": README.format(**words, source=source, commands="\n".join(commands)),
        f"tests/test_{module}.py": test,
    }
    with output_folder(folder) as staged:
        for path, text in texts.items():
            (staged / path).parent.mkdir(exist_ok=True)
            (staged / path).write_text(text, "utf-8")
    return [f"cd {name}", *commands]


def _check(name: str, kind: str, group: str, folder: Path) -> None:
    if kind not in USES:
        raise InputError(unknown("kind", kind, USES))
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(f"a name is lower-case words and hyphens, such as my-idea, not {name!r}")
    if name in (*registry.names(group), *RESERVED):
        raise InputError(f"the name {name!r} is taken. Choose another.")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError("it exists already, and is left as it is", folder)
