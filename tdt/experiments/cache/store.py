"""A store that keeps stages on disk. Any number of processes may share it, or be killed in it."""

import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from tdt.components.keys import Keys
from tdt.experiments.cache.entries import UnstorableError, decode, encode
from tdt.space import Stage, Store

Value = TypeVar("Value")

MEMORY_BYTES = 512 << 20
UNKNOWN_BYTES = 16 << 20
POLL_SECONDS = 0.01
MISSING: Any = object()


class Cache(Store):
    """Serves one study. A result that cannot be written without pickle stays in memory.

    Attributes:
        folder: Where the entries are, or None to keep them in memory alone.
        computed: How many stages of each name were not found.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.keys = Keys()
        self.computed: Counter[str] = Counter()
        self._recent: dict[str, tuple[Any, int]] = {}
        self._guard = threading.RLock()

    def key(self, stage: Stage) -> str:
        with self._guard:
            name = "".join(c if c.isalnum() else "-" for c in stage.name)
            return f"{name}/{self.keys.of(stage)}"

    def fetch(self, stage: Stage, compute: Callable[[], Value]) -> Value:
        key = self.key(stage)
        if (value := self.find(key)) is MISSING:
            with self._locked(key):  # whoever comes second waits, and then finds it
                if (value := self.find(key)) is MISSING:
                    value = compute()
                    with self._guard:
                        self.computed[stage.name] += 1
                    self.keep(key, value)
        return value

    def take_computed(self) -> Counter[str]:
        """The counts since they were last taken."""
        with self._guard:
            taken, self.computed = self.computed, Counter()
        return taken

    def find(self, key: str) -> Any:
        """The value, or `MISSING` if there is none or its entry is damaged."""
        with self._guard:
            if key in self._recent:
                return self._remember(key, *self._recent[key])
        if self.folder is None:
            return MISSING
        try:
            data = (self.folder / f"{key}.entry").read_bytes()
            stored_as, value = decode(data, self.keys.classes)
        except (OSError, ValueError):
            return MISSING
        return self._remember(key, value, len(data)) if stored_as == key else MISSING

    def keep(self, key: str, value: Any) -> None:
        if self.folder is None:
            self._remember(key, value, UNKNOWN_BYTES)
            return
        try:
            data = encode((key, value))
        except UnstorableError:
            self._remember(key, value, UNKNOWN_BYTES)
            return
        self._remember(key, value, len(data))
        partial = self.folder / f"{key}.partial"
        try:
            partial.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(data)
            partial.replace(partial.with_suffix(".entry"))
        except FileNotFoundError:  # the cache was cleared meanwhile
            pass
        except OSError as error:  # a full disk must not lose the study
            with suppress(OSError):
                partial.unlink()
            warnings.warn(f"{self.folder} cannot be written: {error.strerror}", stacklevel=1)

    def _remember(self, key: str, value: Any, size: int) -> Any:
        with self._guard:
            self._recent.pop(key, None)
            room = MEMORY_BYTES - size - sum(held for _, held in self._recent.values())
            while room < 0 and self._recent:
                room += self._recent.pop(next(iter(self._recent)))[1]
            self._recent[key] = value, size
        return value

    @contextmanager
    def _locked(self, key: str) -> Iterator[None]:
        with ExitStack() as held:
            if self.folder is not None:
                with suppress(OSError, NotImplementedError):  # then work may be done twice
                    lock = FileLock(self.folder / f"{key}.lock")
                    held.enter_context(lock.acquire(poll_interval=POLL_SECONDS))
            yield
