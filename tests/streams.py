"""Seeded random streams, and a way to look inside a system."""

import random
from datetime import UTC, datetime, timedelta

import tdt

PLAIN = {"views.words.analyzer": "plain"}


def random_stream(seed, count=120, vocabulary=150):
    """Zipf-like words, a few for each topic, with empty stories, copies and equal times."""
    draw = random.Random(seed)
    words = [f"w{i}" for i in range(vocabulary)]
    weights = [1 / (rank + 1) for rank in range(vocabulary)]
    time, stories = datetime(2020, 1, 1, tzinfo=UTC), []
    for i in range(count):
        topic = draw.randrange(max(2, count // 8))
        text = draw.choices(words, weights, k=draw.randint(1, 30))
        text += draw.choices([f"t{topic}x{j}" for j in range(6)], k=draw.randint(0, 5))
        luck = draw.random()
        time += timedelta(hours=draw.choice([0, 0, 6, 24]))
        stories.append(
            {
                "id": f"s{i}",
                "time": time.isoformat(),
                "text": "" if luck < 0.03 else " ".join(text),
                "topics": [f"topic{topic}"],
                "category": f"kind{topic % 3}",
                "source": draw.choice("abc"),
                "vector": [draw.gauss(0.3, 1) for _ in range(6)],
            }
        )
        if luck > 0.95:
            stories[-1]["text"] = draw.choice(stories)["text"]
    return stories


def texts(*items, **columns):
    return [
        {"id": f"s{i}", "text": text} | {name: values[i] for name, values in columns.items()}
        for i, text in enumerate(items)
    ]


def scorer_for(stories, settings=None, system="baseline"):
    return tdt.Scorer(tdt.Pipeline(tdt.load_system(system, settings=settings), tdt.read(stories)))


def terms_of(text, language=None, analyzer="by-language"):
    tokens = tdt.Stream(tdt.read([{"text": text}])).tokens()
    terms = tdt.build(tdt.Analyzer, analyzer).analyze(
        tokens, tdt.Groups(tdt.Groups.single(1).codes, [language])
    )
    return terms.vocabulary[terms.ids].to_list()
