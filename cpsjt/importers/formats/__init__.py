"""Every module here is one format, and names its reader `READER`.

All of them are imported for any recording, so each imports its own library only when it reads.
"""

import importlib
import pkgutil

from cpsjt.importers.reader import Reader


def _find_readers() -> list[Reader]:
    readers = [
        importlib.import_module(f"{__name__}.{module.name}").READER
        for module in pkgutil.iter_modules(__path__)
    ]
    return sorted(readers, key=lambda reader: reader.evidence)


READERS = _find_readers()
