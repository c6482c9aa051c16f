"""Conventions for headers and text cells, shared by every table read or written."""

import re
import unicodedata
from typing import NamedTuple

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_BRACKETED = re.compile(r"[(\[](.*?)[)\]]")
_UNITS = {"s": "s", "sec": "s", "secs": "s", "seconds": "s", "milliseconds": "ms", "lbs": "lb"}
_UNITS |= {"inches": "in", "pounds": "lb", "metres": "m", "meters": "m", "yrs": "years"}
_UNITS |= {unit: unit for unit in ("ms", "us", "ns", "min", "h", "y", "years", "uv", "mv", "bpm")}
_UNITS |= {unit: unit for unit in ("cm", "m", "in", "kg", "lb", "mg", "g")}


class Heading(NamedTuple):
    """A column's title, with case, punctuation and spacing removed and its unit apart."""

    text: str
    name: str
    unit: str

    @classmethod
    def parse(cls, text: str) -> "Heading":
        plain = unicodedata.normalize("NFKC", text).casefold().replace("μ", "u")
        bracketed = _BRACKETED.search(plain)
        words = re.findall(r"[^\W_]+|%", _BRACKETED.sub(" ", plain))
        unit = re.sub(r"[\W_]", "", bracketed[1]) if bracketed else ""
        if not unit and len(words) > 1 and words[-1] in _UNITS:
            unit = words.pop()
        return cls(text.strip(), "".join(words), _UNITS.get(unit, unit))


def defuse(text: str) -> str:
    """Keep a spreadsheet from running text as a formula, with the customary apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def undefuse(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
