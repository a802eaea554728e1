import runpy
import tomllib
from pathlib import Path

from click.testing import CliRunner

import invented_ldc as invented
import tdt

STUDIES = Path(__file__).parents[2] / "benchmarks/studies/ldc"


def test_every_published_run_is_rerun_beside_its_figure(tmp_path, monkeypatch):
    for seed, name in enumerate(["tdt2", "tdt3"], 1):
        stories = invented.stories(seed, files=10, prefix=name)
        invented.write_corpus(tmp_path / name, stories, ["tkn", "as1"], encodings={"zh": "gb18030"})
    stories = invented.stories()
    invented.write_corpus(tmp_path / "tdt4", stories, ["tkn", "as1"])
    invented.write_link_index(tmp_path / "link.ndx", stories, speech=True)
    invented.write_tracking_indexes(tmp_path / "required.ctl", stories, 1)
    invented.write_tracking_indexes(tmp_path / "alternate.ctl", stories, 4, speech=True)
    words = (f"{invented.spelt(n, 'ar')}\t{invented.spelt(n, 'en')}\t1\n" for n in range(210))
    invented.save(tmp_path / "ar-en.tsv", "".join(words))
    ablate = tdt.ablate  # drawing the reports would take most of the time
    monkeypatch.setattr(tdt, "ablate", lambda study, out, jobs: ablate(study, jobs=jobs))

    main = runpy.run_path(str(STUDIES / "rerun.py"))["main"]
    done = CliRunner().invoke(main, [str(tmp_path), "--jobs", "1"], catch_exceptions=False)

    assert done.exit_code == 0, done.output
    assert "0.486 in the paper" in done.output
    rows = [line.split() for line in done.output.splitlines() if "cos" in line[:8]]
    published = tomllib.loads((STUDIES / "published.toml").read_text())["costs"]
    expected = [(run, cost) for study in published.values() for run, cost in study.items()]
    assert [(row[0], float(row[-1])) for row in rows] == expected
    direct = tdt.track(tmp_path / "tdt4", index=tmp_path / "required.ctl", system="umass-1d")
    assert rows[15][:2] == ["1DcosIDF", f"{direct.metrics['min_cost']:.4f}"]
