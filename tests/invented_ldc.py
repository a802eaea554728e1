"""An invented corpus, written in each of the LDC's layouts with NIST's indexes."""

import html
import random
from datetime import datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

SOURCES = {
    "APW_ENG": ("en", "newswire"),
    "CNN_HDL": ("en", "broadcast"),
    "XIN_MAN": ("zh", "newswire"),
    "ABC_WNT": ("en", "broadcast"),
    "AFP_ARB": ("ar", "newswire"),
}
RULES = ["Elections", "Accidents", "Sports"]
TOPICS = {str(30001 + i): RULES[i % 3] for i in range(6)}


def spelt(word, language):
    """Word number `word` in a language's script."""
    if language == "zh":
        return chr(0x5000 + 2 * word) + chr(0x5001 + 2 * word)
    letters = "bcdfgkmprt" if language == "en" else "بجدرسصطعقم"
    return letters[0] + "".join(letters[int(digit)] for digit in f"{word:03}") + letters[5]


def stories(seed=0, files=30, prefix="S"):
    """The corpus as JSON Lines would hold it. It runs across the end of daylight saving time."""
    draw, found = random.Random(seed), []
    for number in range(files):
        start = datetime(1998, 10, 20, 6) + timedelta(hours=9 * (number - number % 2))
        source = list(SOURCES)[number % 5]
        language, medium = SOURCES[source]
        for place in range(draw.randint(3, 7)):
            topics = draw.sample(list(TOPICS), draw.choices([0, 1, 2], [3, 12, 1])[0])
            words = [draw.randrange(60) for _ in range(draw.randint(8, 25))]
            for topic in topics:
                words += [100 + 8 * int(topic[-1]) + draw.randrange(8) for _ in range(4)]
                words.append(200 + RULES.index(TOPICS[topic]))
            words = [] if (number, place) == (21, 1) else words
            gap = "" if language == "zh" else " "
            extra = " AT&T <3" if language == "en" and place == 2 else ""
            others = sorted(set(TOPICS) - set(topics))
            found.append(
                {
                    "id": f"{prefix}{source[:3]}{draw.randrange(10**8)}.{place:04}",
                    "time": start.replace(tzinfo=ZoneInfo("America/New_York")).isoformat(),
                    "text": gap.join(spelt(word, language) for word in words) + extra,
                    "translation": None
                    if language == "en"
                    else " ".join(spelt(word, "en") for word in words),
                    "language": language,
                    "source": source,
                    "medium": medium,
                    "file": f"{start:%Y%m%d_%H%M_%H}30_{source}",
                    "topics": sorted(topics),
                    "brief": [draw.choice(others)] if draw.random() < 0.1 else [],
                    "category": ";".join(sorted({TOPICS[topic] for topic in topics})) or None,
                }
            )
    return sorted(found, key=lambda story: story["file"])


def by_file(stories):
    return {name: list(own) for name, own in groupby(stories, lambda story: story["file"])}


def misheard(text):
    """What the speech recogniser makes of a text."""
    return " ".join(text.split()[1:])


def save(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)
    return path


def write_corpus(folder, stories, layers=("tkn",), *, old=False, encodings=None):
    """With `old`, boundary files lie in tables/. Each file's second document is a filler."""
    for name, own in by_file(stories).items():
        language = own[0]["language"]
        for layer in layers:
            spoken = layer.startswith("as")
            if spoken and own[0]["medium"] != "broadcast":
                continue
            forms = {layer: "text"} | ({} if language == "en" else {f"mt{layer}": "translation"})
            for form, field in forms.items():
                rows = [(s["id"], True, misheard(s[field]) if spoken else s[field]) for s in own]
                rows.insert(1, (f"MISC{name}", False, "buy soap"))
                encoding = (encodings or {}).get(language, "utf-8")
                if form.endswith("sgm"):
                    save(folder / form / f"{name}.{form}", _documents(rows, form), encoding)
                    continue
                tokens, bounds = _tokens(name, rows, language == "zh" and field == "text")
                save(folder / form / f"{name}.{form}", tokens, encoding)
                place = f"tables/{name}.bnd{form}" if old else f"{form}_bnd/{name}.{form}_bnd"
                save(folder / place, bounds)
    rows = [
        f"<ONTOPIC topicid={topic} level={level} docno={s['id']} fileid={s['file']} comments=NO>\n"
        for s in stories
        for level, column in (("YES", "topics"), ("BRIEF", "brief"))
        for topic in s[column]
    ]
    table = f"<TOPICSET>\n{''.join(rows)}</TOPICSET>\n"
    save(folder / "topics/tdt3_topic_rel.complete_annot", table)
    save(folder / "rules.tsv", "topic\trule\n" + "".join(f"{t}\t{r}\n" for t, r in TOPICS.items()))
    return folder


def _documents(rows, layer):
    source = "src" in layer
    kinds = ("MISCELLANEOUS TEXT", "NEWS STORY") if source else ("MISCELLANEOUS", "NEWS")
    marks = "<TURN>\n<ANNOTATION> (voice over) </ANNOTATION>\n&UR; " if source else ""
    return "".join(
        f"<DOC>\n<DOCNO> {name} </DOCNO>\n<DOCTYPE> {kinds[news]} </DOCTYPE>\n<BODY>\n<TEXT>\n"
        f"{marks}{html.escape(text)}\n</TEXT>\n</BODY>\n</DOC>\n"
        for name, news, text in rows
    )


def _tokens(file, rows, by_character):
    lines, bounds, count = [], [], 0
    for name, news, text in rows:
        words = list(text.replace(" ", "")) if by_character else text.split()
        lines += [f"<W recid={count + i}> {html.escape(w)}\n" for i, w in enumerate(words, 1)]
        lines.append("<X Bsec=1.5 Dur=0.2>\n")
        span = f" Bsec={count / 2} Brecid={count + 1} Erecid={count + len(words)}" if words else ""
        kind = "NEWS" if news else "MISCELLANEOUS"
        bounds.append(f"<BOUNDARY docno={name} doctype={kind}{span}>\n")
        count += len(words)
    return (
        f"<DOCSET type=NEWSWIRE fileid={file}>\n{''.join(lines)}</DOCSET>\n",
        f"<BOUNDSET type=NEWSWIRE fileid={file}>\n{''.join(bounds)}</BOUNDSET>\n",
    )


def path_of(story, speech=False):
    layer = "as1" if speech and story["medium"] == "broadcast" else "tkn"
    return f"{layer}/{story['file']}.{layer}"


def paths(stories, speech=False):
    return list(dict.fromkeys(path_of(story, speech) for story in stories))


def write_first_story_index(path, stories, speech=False):
    return save(path, "# FIRST_STORY RECID\n# made up\n" + "\n".join(paths(stories, speech)) + "\n")


def write_link_index(path, stories, speech=False):
    """The index, and its key beside it. Returns the key's rows."""
    single = [story for story in stories if len(story["topics"]) == 1]
    rows = []
    for i, (a, b) in enumerate((a, b) for j, b in enumerate(single) for a in single[:j][-8:]):
        answer = "OTHER" if i % 17 == 0 else "TARGET" if a["topics"] == b["topics"] else "NONTARGET"
        rows.append((a, b, answer, a["topics"][0]))
    pairs = [" ".join(f"{path_of(s, speech)}:{s['id']}" for s in row[:2]) for row in rows]
    files = [f"# SOURCE_FILE {n} {name}" for n, name in enumerate(paths(stories, speech), 1)]
    save(path, "\n".join(["# LINK_DETECTION", *files, *pairs, ""]))
    keyed = [f"{pair} {row[2]} {row[3]}" for pair, row in zip(pairs, rows, strict=True)]
    save(path.with_suffix(".key"), "\n".join(["# LINK_DETECTION", *keyed, ""]))
    return [(a["id"], b["id"], answer, topic) for a, b, answer, topic in rows]


def write_tracking_indexes(path, stories, nt, speech=False, languages=("en", "zh", "ar")):
    """A control file and its indexes. Returns each topic's training stories and test stories."""
    trials, folder = {}, f"{path.stem}_topics"
    for topic in TOPICS:
        training = [s for s in stories if topic in s["topics"] and s["language"] == "en"][:4]
        later = [s for s in stories if s["file"] > training[-1]["file"]]
        tested = [story for story in later if story["language"] in languages]
        lines = [
            f"# TRACKING RECID TOPIC={topic}",
            "#    '# Topic_training_story <docno> <file> <Begin> <End>'",
            *(f"# Topic_training_story {s['id']} {path_of(s, speech)} 1 9" for s in training),
            f"# Off_topic_training_story {stories[0]['id']} {path_of(stories[0], speech)} 1 9",
            *(f"{name} 1" for name in paths(tested, speech)),
        ]
        save(path.parent / folder / f"{topic}.ndx", "\n".join(lines) + "\n")
        trials[topic] = training, tested
    save(path, f"# nwt+bnman eng mul {nt}\n" + "".join(f"{folder}/{t}.ndx\n" for t in trials))
    return trials
