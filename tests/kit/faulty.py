"""Components that each break one rule. They have a module so that a worker can import them."""

import threading
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

import tdt

SET_BY_A_SCRIPT = {}
CALLS = count(1)


class WrongLength(tdt.PairFactor):
    def factors(self, earlier, later, stream):
        return np.ones(3)


class FalsePromise(tdt.Comparator):
    def compare(self, trials):
        return trials.similarity("words") ** 2

    def linear_weights(self, stream):
        return {"words": 1.0}


class WholeStreamIdf(tdt.Weighting):
    def weigh(self, entries, stream):
        return entries.tf / np.bincount(stream.counts().ids)[entries.counts.ids]


class NextStorysSource(tdt.Annotator):
    def provides(self):
        return ("next",)

    def annotate(self, stream):
        return {"next": stream.series("source").shift(-1)}


class ReadsLabels(tdt.PairFactor):
    def factors(self, earlier, later, stream):
        kinds = stream.groups("category").codes
        return kinds[earlier] == kinds[later]


class ReadsIds(tdt.PairFactor):
    def factors(self, earlier, later, stream):
        stems = np.array([name[:7] for name in stream.series("id")])
        return np.where(stems[earlier] == stems[later], 1, 0.5)


class ScalesByBatch(tdt.Normaliser):
    def normalise(self, scores, trials):
        return scores if trials.purpose != "pair" else scores / (1 + (len(scores) == 1))


class CentresOnBatch(tdt.Weighting):
    def weigh(self, entries, stream):
        return entries.tf + (entries.counts.first_story > 0)


@dataclass(frozen=True)
class Unseeded(tdt.PairFactor):
    factor: float = tdt.learned()

    def fit(self, training):
        return replace(self, factor=1 / next(CALLS))

    def factors(self, earlier, later, stream):
        return np.full(len(later), self.factor)


@dataclass(frozen=True)
class HoldsALock(tdt.PairFactor):
    lock: object = field(default_factory=threading.Lock)

    def factors(self, earlier, later, stream):
        return np.ones(len(later))


class NeedsAGlobal(tdt.PairFactor):
    def factors(self, earlier, later, stream):
        return np.full(len(later), SET_BY_A_SCRIPT.get("factor", 1.0))


class HashesWords(tdt.Analyzer):
    def terms(self, words, language):
        return [str(hash(word) % 50) for word in words]


class DoublesInPlace(tdt.Weighting):
    def weigh(self, entries, stream):
        weights = entries.tf
        weights *= 2
        return weights


class DropsAColumn(tdt.PairFactor):
    def factors(self, earlier, later, stream):
        if "medium" in stream.stories.frame:
            stream.stories.frame.drop_in_place("medium")
        return np.ones(len(later))


@dataclass
class FitsItself(tdt.PairFactor):
    seen: int = tdt.learned()

    def fit(self, training):
        self.seen = next(CALLS)
        return self

    def factors(self, earlier, later, stream):
        return np.ones(len(later))


class OnlyLatin(tdt.Analyzer):
    def terms(self, words, language):
        return [word.encode("latin-1").hex() for word in words]


class DividesByLength(tdt.Normaliser):
    def normalise(self, scores, trials):
        with np.errstate(all="ignore"):
            return scores / np.diff(trials.stream.tokens().starts)[trials.stories]


class ScoresByTheTotal(tdt.NewEvents):
    def scores(self, scorer):
        scores = super().scores(scorer)
        return scores.with_columns(scores["score"] / len(scores))


class LosesEmptyStories(tdt.Reader):
    def read(self, path):
        stories = tdt.read(path, reader="jsonl")
        return stories.select((stories.frame["text"].fill_null("") != "").to_numpy())
