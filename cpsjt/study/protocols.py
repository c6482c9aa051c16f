"""Finding the protocol that a user names."""

from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.trial.protocol import BUNDLED, Protocol, bundled_protocol, parse_protocol


def load_protocol(name_or_path: str | Path) -> Protocol:
    if (name := str(name_or_path).lower()) in BUNDLED:
        return bundled_protocol(name)
    path = Path(name_or_path)
    if not path.is_file():
        raise InputError(f"No protocol {str(path)!r}. Use {', '.join(BUNDLED)} or a TOML file.")
    return parse_protocol(path.read_text(encoding="utf-8-sig", errors="replace"), str(path))
