"""Conventions for headers and text cells, shared by every table read or written."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_BRACKETED = re.compile(r"[(\[](.*?)[)\]]")
_UNITS = "s ms us ns min h y years uv mv bpm cm m in kg lb mg g"
_UNIT_OF = {unit: unit for unit in _UNITS.split()} | {
    "sec": "s",
    "secs": "s",
    "seconds": "s",
    "milliseconds": "ms",
    "lbs": "lb",
    "pounds": "lb",
    "inches": "in",
    "metres": "m",
    "meters": "m",
    "yrs": "years",
}


class Heading(NamedTuple):
    """A column's title, with case, punctuation and spacing removed and its unit apart."""

    text: str
    name: str
    unit: str

    @classmethod
    def parse(cls, text: str) -> "Heading":
        """Read a title, whose unit is in brackets or is its last word.

        >>> Heading.parse("Body mass (lbs)")
        Heading(text='Body mass (lbs)', name='bodymass', unit='lb')
        """
        plain = unicodedata.normalize("NFKC", text).casefold().replace("μ", "u")
        words = re.findall(r"[^\W_]+|%", _BRACKETED.sub(" ", plain))
        unit = ""
        if bracketed := _BRACKETED.search(plain):
            unit = re.sub(r"[\W_]", "", bracketed[1])
        if not unit and len(words) > 1 and words[-1] in _UNIT_OF:
            unit = words.pop()
        return cls(text.strip(), "".join(words), _UNIT_OF.get(unit, unit))


def names_of(headings: Iterable[Heading]) -> list[str]:
    """The plain name of each column, in order."""
    return [heading.name for heading in headings]


def defuse(text: str) -> str:
    """Keep a spreadsheet from running text as a formula, with the customary apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def undefuse(text: str) -> str:
    """Remove the apostrophe that `defuse` adds."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
