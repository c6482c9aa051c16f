"""The ECGLogger app's CSV, whose ECG is in millivolts without saying so."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cpsjt.importers.columns import read_ecg
from cpsjt.importers.leads import microvolts_per
from cpsjt.importers.reader import Evidence, Recording, TableReader
from cpsjt.signals.series import Signals
from cpsjt.tables.cells import Heading, names_of

if TYPE_CHECKING:
    from cpsjt.tables.reading import Table

_HEADER = ["time", "ecg", "hr", "rr"]


class EcgLoggerReader(TableReader):
    evidence = Evidence.APP_HEADER

    def is_header(self, headings: Sequence[Heading]) -> bool:
        return names_of(headings)[: len(_HEADER)] == _HEADER

    def read_table(self, table: "Table", *, has_siblings: bool) -> Recording:
        ecg = read_ecg(table, _HEADER.index("time"), _HEADER.index("ecg"), microvolts_per("mV"))
        return Recording(Signals(ecg=ecg))


READER = EcgLoggerReader()
