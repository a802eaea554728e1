"""Random damage to a file gives a result or an InputError. TDT_FUZZ_ROUNDS makes it longer."""

import os
import random
from contextlib import suppress

import pytest

import invented_ldc as invented
import tdt

ROUNDS = int(os.environ.get("TDT_FUZZ_ROUNDS", "15"))
PIECES = [b"<", b">", b"=", b'"', b"#", b":", b"/", b" ", b"\n", b"\0", b"\xff", b"-1", b"nan"]
PIECES += [b"9" * 30, b"9" * 5000, b"&#0;", b"&#xD800;", b"<DOC>", b"</TEXT>", b"<W ", b"\xc2\xb2"]


def damaged(content, draw):
    for _ in range(draw.randint(1, 3)):
        # Headers are short, and would otherwise seldom be hit.
        start = draw.randrange(min(len(content), draw.choice([60, 10**9])) + 1)
        end = start + draw.choice([0, 1, 5, 40, 10**9])
        content = content[:start] + draw.choice([b"", *PIECES, content[:start]]) + content[end:]
    return content


@pytest.mark.parametrize("task", ["new-events", "link", "track"])
def test_random_damage_gives_only_clean_errors(task, tmp_path):
    stories = invented.stories(files=14)
    corpus = invented.write_corpus(tmp_path / "corpus", stories, ["tkn", "src_sgm"])
    files = {"index": tmp_path / "index"}
    if task == "new-events":
        invented.write_first_story_index(files["index"], stories)
    elif task == "track":
        invented.write_tracking_indexes(files["index"], stories, 1)
    else:
        invented.write_link_index(files["index"], stories)
        files["key_file"] = tmp_path / "index.key"
    run = tdt.run({"use": task, **files}, corpus, system="baseline")
    (tmp_path / "out").mkdir()
    run.task.export(run.scores, run.stories, run.system, tmp_path / "out")
    groups = {}
    for path in sorted(path for path in tmp_path.rglob("*") if path.is_file()):
        groups.setdefault(path.parent, []).append(path)
    draw = random.Random(task)
    for _ in range(ROUNDS):
        path = draw.choice(draw.choice(list(groups.values())))
        path.write_bytes(damaged(content := path.read_bytes(), draw))
        with suppress(tdt.InputError):
            if "sgm" in path.name:
                tdt.read(corpus, reader={"use": "ldc", "layers": ["src_sgm"]})
            else:
                tdt.evaluate(tmp_path / "out/nist-output.txt", corpus, **files)
        path.write_bytes(content)
