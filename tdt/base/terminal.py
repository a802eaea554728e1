"""Users' text on its way to a terminal."""

import re

# Escape sequences could redraw the screen, and direction overrides could reorder a table's row.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def printable(text: object) -> str:
    """The text on one line, with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(" ", str(text))
