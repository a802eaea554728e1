"""A real user, at the terminal."""

import hashlib
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import tdt
from tdt_plugins.interactive.answers import AnswerFile, Choice
from tdt_plugins.interactive.users import Reply, Session, User

PROMPT = "On topic? [y]es, [n]o, [s]kip, [q]uit: "
WIDEST = 100


@dataclass(frozen=True)
class Terminal(User):
    """You. Each answer is saved at once, and a later run asks only what is still open.

    Attributes:
        answers: The file that holds your answers.
        characters: How much of a story's text is shown.
        ask: Whether open questions are asked. Without that, saved answers are only replayed.
    """

    answers: Path
    characters: tdt.Count = 1200
    ask: bool = True

    @classmethod
    def example(cls, folder: Path) -> dict[str, Any]:
        return {"answers": folder / "answers.jsonl", "ask": False}

    def sessions(
        self, topics: Iterable[tdt.TrackedTopic], stories: tdt.Stories
    ) -> Iterator[Session]:
        dialogue = _Dialogue(AnswerFile(Path(self.answers)), stories, self.characters)
        dialogue.has_quit = not self.ask
        for topic in topics:
            dialogue.begin(topic)
            yield dialogue
            dialogue.catch_up()
        if dialogue.has_quit and self.ask:
            print(
                f"\nYour answers are in {tdt.printable(self.answers)}. Run this again to go on.\n"
                "Until then, a topic's stories count as NO from its first open question."
            )


class _Dialogue(Session):
    """The tracker is deterministic, so replaying the saved answers leads to the open question."""

    def __init__(self, saved: AnswerFile, stories: tdt.Stories, characters: int) -> None:
        self._saved, self._stories, self._characters = saved, stories, characters
        self._texts = stories.frame.select("title", "text")
        self.has_quit = False

    def begin(self, topic: tdt.TrackedTopic) -> None:
        self._topic, self._introduced, self._waiting = topic, False, False
        self._unasked: list[int] = []

    def show(self, story: int, asked: bool) -> Reply:
        if self._waiting:
            return "left"
        if not asked:
            self._unasked.append(story)
            return "read"
        texts = [self._texts.row(int(place)) for place in (*self._topic.training, story)]
        digest = hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]
        key = self._topic.name, self._stories.ids[story], digest
        if choice := self._saved.find(*key):
            self._unasked.clear()  # those were shown in the run that asked this
        elif not self.has_quit and (choice := self._ask(story)):
            self._saved.save(*key, choice)
        else:
            self.has_quit = self._waiting = True
            return "left"
        return "read" if choice == "skip" else choice

    def catch_up(self) -> None:
        """Lists the stories that were accepted without a question."""
        if self._unasked and not self.has_quit:
            self._introduce()
            for headline in tdt.Task.headlines(self._stories.ids[self._unasked], self._stories):
                print(f"  + {tdt.printable(headline or '')}")
        self._unasked.clear()

    def _ask(self, story: int) -> Choice | None:
        self._introduce()
        self.catch_up()
        print(f"\n{self._page(story)}")
        while True:
            try:
                typed = input(PROMPT).strip().lower()
            except EOFError:
                return None
            if typed in ("q", "quit"):
                return None
            for choice in get_args(Choice):
                if typed in (choice, choice[0]):
                    return choice

    def _introduce(self) -> None:
        if not self._introduced:
            self._introduced = True
            print(f"\n=== Topic {tdt.printable(self._topic.name)}, which began with ===")
            print(*(self._page(int(story)) for story in self._topic.training), sep="\n")
            print("=== Later stories ===")

    def _page(self, story: int) -> str:
        row = self._stories.frame.select("id", "time", "source", "title", "text").row(
            story, named=True
        )
        time = row["time"] and f"{row['time']:%Y-%m-%d %H:%M} UTC"
        heading = " | ".join(filter(None, (f"Story {row['id']}", time, row["source"])))
        text = row["text"] or ""
        text = text[: self._characters] + (" ..." if len(text) > self._characters else "")
        width = min(shutil.get_terminal_size().columns, WIDEST)
        parts = filter(None, (heading, row["title"], text))
        return "\n".join(textwrap.fill(tdt.printable(part), width) for part in parts)
