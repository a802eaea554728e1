"""A person's answers, in a file that survives a crash: one JSON object a line."""

import os
from pathlib import Path
from typing import Literal

import msgspec

import tdt

Choice = Literal["yes", "no", "skip"]


class Answer(msgspec.Struct, frozen=True):
    """`digest` stands for the texts of the topic and the story, since ids may be row numbers."""

    format: Literal[1]
    topic: str
    story: str
    answer: Choice
    digest: str


class AnswerFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._known: dict[tuple[str, str], tuple[int, Answer]] = {}
        self._append(b"")  # a file that cannot be written must fail before the first question
        with tdt.reading(path):
            content = path.read_bytes()
        lines = content.removeprefix(b"\xef\xbb\xbf").split(b"\n")
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    answer = msgspec.json.decode(line, type=Answer)
                    self._known[answer.topic, answer.story] = number, answer
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                if number < len(lines) or not _is_cut_short(line):
                    raise tdt.InputError(f"this is not an answer: {error}", path, number) from error
                os.truncate(path, len(content) - len(line))
                return
        if lines[-1]:
            self._append(b"\n")

    def find(self, topic: str, story: str, digest: str) -> Choice | None:
        if (topic, story) not in self._known:
            return None
        line, answer = self._known[topic, story]
        if answer.digest != digest:
            cause = f"story {story!r} or topic {topic!r} has changed since this answer was given"
            raise tdt.InputError(f"{cause}. Remove the line, or use another file.", self.path, line)
        return answer.answer

    def save(self, topic: str, story: str, digest: str, choice: Choice) -> None:
        self._append(msgspec.json.encode(Answer(1, topic, story, choice, digest)) + b"\n")

    def _append(self, content: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise tdt.InputError(f"cannot be written: {error.strerror}", self.path) from error


def _is_cut_short(line: bytes) -> bool:
    """Whether this is the start of one of our lines, as a crash in mid-write leaves it."""
    opening = b'{"format":1,"topic":'
    return opening.startswith(line[: len(opening)]) and not line.rstrip().endswith(b'"}')
