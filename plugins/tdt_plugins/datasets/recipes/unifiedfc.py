"""Arabic web pages, linked through the claims that they were retrieved for."""

import json
from itertools import combinations
from urllib.parse import urlsplit

from tdt_plugins.datasets.building import STORIES, Built, Story, story, to_jsonl, to_tsv
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.sources import Files, Source


def _build(files: Files) -> Built:
    stories: dict[str, Story] = {}
    pairs: dict[tuple[str, str], bool] = {}
    for claim in map(json.loads, files.values()):
        related: dict[str, bool] = {}
        for text, url, stance in zip(claim["article"], claim["url"], claim["stance"], strict=True):
            new = story(f"ufc-{len(stories):04}", text, language="ar", source=urlsplit(url).netloc)
            page = stories.setdefault(text, new)
            related[page["id"]] = related.get(page["id"], False) or stance != "unrelated"
            if related[page["id"]] and claim["id"] not in page["topics"]:
                page["topics"].append(claim["id"])
        for a, b in combinations(sorted(related), 2):
            if related[a] or related[b]:
                pairs[a, b] = pairs.get((a, b), False) or (related[a] and related[b])
    rows = [(a, b, int(same)) for (a, b), same in pairs.items()]
    return {STORIES: to_jsonl(stories.values()), "pairs.tsv": to_tsv(("a", "b", "same"), rows)}


UNIFIEDFC_AR = Dataset(
    name="unifiedfc-ar",
    summary="2,897 Arabic web pages, with 6,641 judged pairs",
    licence="none stated",
    citation="Baly et al. 2018, Integrating Stance Detection and Fact Checking in a "
    "Unified Corpus.",
    caveats="The pages are undated and keep their menus. The pairs are derived: two pages related "
    "to one claim are a target, and a related and an unrelated one are not.",
    needs=(
        Source(
            "https://github.com/Ali-Mhrez/Stance-Detection-MBERT-Features",
            "31a7d7115bbd1731391faf556dd0cad77cdbe300",
            ("raw_data/unifiedfc-main/dataset/*.json",),
        ),
    ),
    build=_build,
    sha256="33a8ad26f2db9c1e14b56c2e74360f968f25e65a4bcab365f97df8240f73c4e4",
)
