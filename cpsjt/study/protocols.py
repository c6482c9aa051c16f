"""Finding the protocol that a user names."""

from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.files import read_text
from cpsjt.trial.protocol import BUNDLED, Protocol, bundled_protocol, parse_protocol


def load_protocol(name_or_path: str | Path) -> Protocol:
    """A bundled protocol by its name, or a user's own from its TOML file.

    >>> load_protocol("paper").name
    'paper'
    """
    name = str(name_or_path).lower()
    if name in BUNDLED:
        return bundled_protocol(name)
    path = Path(name_or_path)
    if not path.is_file():
        raise InputError(f"No protocol {str(path)!r}. Use {', '.join(BUNDLED)} or a TOML file.")
    toml = "\n".join(read_text(path).splitlines())  # TOML refuses a carriage return alone.
    return parse_protocol(toml, str(path))
