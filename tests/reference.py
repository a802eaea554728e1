"""The vector-space model in plain, slow Python. It shares no code with the product."""

import math
from collections import Counter
from datetime import datetime
from functools import cache


def unit(vector):
    norm = math.sqrt(sum(weight * weight for weight in vector.values()))
    return {term: weight / norm for term, weight in vector.items()}


def top(vector, k):
    return dict(sorted(vector.items(), key=lambda item: -round(item[1], 12))[:k])


def dot(a, b):
    return sum(weight * b.get(term, 0) for term, weight in a.items())


class Reference:
    def __init__(
        self, stories, statistics="arrival", deferral=1, tf="tf-idf", k=None, split=None, train=()
    ):
        self.stories, self.statistics, self.deferral = stories, statistics, deferral
        self.tf, self.k, self.split, self.train = tf, k, split, train
        self.vector = cache(self.vector)
        self.collection = cache(self.collection)

    def collection(self, group, now):
        seen = self.train if self.statistics == "fixed" else self.stories[: now + self.deferral]
        bags = [s["text"].split() for s in seen if s.get(self.split) == group]
        df = Counter(term for bag in bags for term in set(bag))
        return len(bags), df, sum(map(len, bags)) / len(bags)

    def vector(self, i, now):
        """Story i, when the decision on story `now` is made."""
        story = self.stories[i]
        words = story["text"].split()
        mean_length = self.collection(story.get(self.split), i)[2]

        def weights(time):
            n, df, _ = self.collection(story.get(self.split), time)
            local = {
                "tf-idf": lambda f: f,
                "log-tf-idf": lambda f: 1 + math.log(f),
                "okapi": lambda f: f / (f + 0.5 + 1.5 * len(words) / mean_length),
            }[self.tf]
            return {
                term: local(f) * math.log((n + 0.5) / max(df[term], 1)) / math.log(n + 1)
                for term, f in Counter(words).items()
            }

        kept = top(weights(i), self.k)
        found = weights(now if self.statistics == "current" else i)
        return unit({term: weight for term, weight in found.items() if term in kept})

    def at(self, i, now):
        return self.vector(i, now if self.statistics == "current" else i)

    def cosine(self, a, b):
        return dot(self.at(a, max(a, b)), self.at(b, max(a, b)))

    def days(self, a, b):
        times = [datetime.fromisoformat(self.stories[i]["time"]) for i in (a, b)]
        return abs((times[1] - times[0]).total_seconds()) / 86400

    def novelty(self, b, similarity=None, window=math.inf):
        earlier = [a for a in range(b) if self.days(a, b) <= window]
        best = max([0, *((similarity or self.cosine)(a, b) for a in earlier)])
        return 1 - best if self.stories[b]["text"] else 0

    def centroid(self, members, story, length=None):
        total = Counter()
        for member in members:
            total.update(self.at(member, story))
        return dot(unit(top(total, length)), self.at(story, story))

    def group_average(self, members, story):
        return sum(self.cosine(member, story) for member in members) / len(members)
