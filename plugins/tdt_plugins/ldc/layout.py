"""Which files a corpus folder holds, and what their names say."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import tdt

MANUAL = ("tkn", "tkn_sgm", "src_sgm", "sgm")
SPEECH = ("as1", "as0", "asr", "asr_sgm")
TRANSLATED = "mt"
LAYERS = (*MANUAL, *SPEECH, *(TRANSLATED + layer for layer in (*MANUAL, *SPEECH)))
"""The folders that hold a form of the text, from the original to the most processed."""

LANGUAGES = {"MAN": "zh", "CMN": "zh", "ARB": "ar"}
MEDIA = dict.fromkeys("APW NYT XIN ZBN AFP ALH ANN CNA LAT UMM".split(), "newswire") | (
    dict.fromkeys("VOA ABC CNN PRI NBC MNB CBS CTS CNR NTV CTV".split(), "broadcast")
)
_FILE_ID = re.compile(r"\d{8}_\d{4}_\d{4}_[A-Z0-9]+_[A-Z0-9]+(?![^.])", re.IGNORECASE)


class SourceFile(NamedTuple):
    """One form of a source file, such as tkn/19980203_0600_0630_CNN_HDL.tkn."""

    id: str
    layer: str
    path: Path

    @property
    def source(self) -> str:
        return self.id.split("_", 3)[3]

    @property
    def language(self) -> str:
        """The one that it was written or spoken in, even if this form is a translation."""
        return LANGUAGES.get(self.id.rpartition("_")[2], "en")

    @property
    def medium(self) -> str | None:
        return "broadcast" if self.spoken else MEDIA.get(self.source.partition("_")[0])

    @property
    def translated(self) -> bool:
        return self.layer.startswith(TRANSLATED)

    @property
    def spoken(self) -> bool:
        return self.layer.removeprefix(TRANSLATED) in SPEECH


def file_id(name: str) -> str | None:
    found = _FILE_ID.match(name)
    return found[0].upper() if found else None


def is_corpus(folder: Path) -> bool:
    """Whether a layer is the folder itself, or at most two levels down."""
    candidates = (path for depth in ("*/", "*/*/") for path in folder.glob(depth))
    return any(
        any(file_id(name) for name in os.listdir(path))
        for path in (folder.resolve(), *candidates)
        if path.name.lower() in LAYERS
    )


@dataclass(frozen=True)
class Layout:
    """A corpus folder's files. Its parts may lie at any depth, as when discs are copied to it.

    Attributes:
        forms: For each source file, its file in each layer.
        boundaries: The boundary files, by name.
        others: The files that are neither.
    """

    folder: Path
    forms: dict[str, dict[str, SourceFile]]
    boundaries: dict[str, Path]
    others: list[Path]

    @classmethod
    def of(cls, folder: Path) -> "Layout":
        forms: dict[str, dict[str, SourceFile]] = defaultdict(dict)
        boundaries, others, visited = {}, [], set()

        def refuse(error: OSError) -> None:
            raise tdt.InputError(f"cannot be read: {error.strerror}", error.filename)

        for name, below, files in os.walk(folder, onerror=refuse, followlinks=True):
            if (real := os.path.realpath(name)) in visited:
                below.clear()
                continue
            visited.add(real)
            below.sort()
            layer = os.path.basename(os.path.abspath(name)).lower()
            # A second transcript of a broadcast (fdch) counts only where there is no other.
            for file in sorted(files, key=lambda file: (".fdch" in file.lower(), file)):
                if (source := file_id(file)) is None:
                    others.append(Path(name, file))
                elif layer in LAYERS:
                    forms[source].setdefault(layer, SourceFile(source, layer, Path(name, file)))
                else:
                    boundaries[_plain(file)] = Path(name, file)
        return cls(folder, dict(sorted(forms.items())), boundaries, others)

    def first(self, source: str, layers: Sequence[str]) -> SourceFile | None:
        forms = self.forms.get(source, {})
        return next((forms[layer] for layer in layers if layer in forms), None)

    def translation_of(self, file: SourceFile) -> SourceFile | None:
        """A transcript by a recogniser is never paired with the translation of a manual one."""
        alike = (file.layer, *(SPEECH if file.spoken else MANUAL))
        return self.first(file.id, [TRANSLATED + layer for layer in alike])

    def boundaries_of(self, file: SourceFile) -> Path:
        stem = _plain(file.path.name).removesuffix(f".{file.layer}")
        for name in (f"{stem}.{file.layer}_bnd", f"{stem}.bnd{file.layer}"):
            if name in self.boundaries:
                return self.boundaries[name]
        cause = f"its boundary file is in neither {file.layer}_bnd nor tables"
        raise tdt.InputError(cause, file.path)


def _plain(name: str) -> str:
    return name.lower().removesuffix(".gz")
