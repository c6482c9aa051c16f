"""Other apps' recordings. Times count from each recording's first sample."""

from collections.abc import Sequence
from pathlib import Path

from cpsjt.importers.logs import read_logs
from cpsjt.signals.series import Signals
from cpsjt.trial.records import RecordedTest

_EDF_START = b"0       "


def import_recording(
    files: Sequence[Path],
) -> tuple[Signals, str | None, RecordedTest | None, bool]:
    """The signals, when they began, the test if cpsjt exported it, and if they are simulated."""
    with files[0].open("rb") as file:
        head = file.read(256)
    if head.startswith(_EDF_START) and head[168:184].count(b".") == 4:
        from cpsjt.importers.formats.edf import read_edf

        return *read_edf(files[0]), False
    if files[0].suffix.lower() == ".hea":
        from cpsjt.importers.formats.physionet import read_wfdb

        return read_wfdb(files[0]), None, None, False
    signals, started_at, simulated = read_logs(files)
    return signals, started_at, None, simulated
