"""One code for each language, however a file names it."""

import re
from functools import cache

_UNDETERMINED = {"", "und", "unk", "unknown", "none", "null", "n/a", "mul", "zxx"}
# Everyday names and retired codes that the ISO 639 tables do not list.
_ALIASES = {
    "mandarin": "zh",
    "cn": "zh",
    "farsi": "fa",
    "greek": "el",
    "iw": "he",
    "in": "id",
    "nb": "no",
    "nn": "no",
}


@cache
def language_code(name: str) -> str | None:
    """The two-letter code for `en`, `eng`, `English` or `en-GB`. Other names stay, lower-cased."""
    name = name.strip().lower()
    if name in _UNDETERMINED:
        return None
    primary = re.split(r"\s*[-_(,]", name)[0]
    if primary in _ALIASES:
        return _ALIASES[primary]
    if len(primary) == 2:
        return primary
    from iso639 import Lang, is_language

    for spelling in (primary, name.title(), primary.title()):
        if is_language(spelling):
            language = Lang(spelling)
            code = language.pt1 or (language.macro() or language).pt1 or language.pt3 or primary
            return _ALIASES.get(code, code)
    return name
