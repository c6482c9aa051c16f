"""A user's table as rows for a model, from which nothing is dropped silently."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.regression.dataset import DEMOGRAPHICS, Dataset
from cpsjt.study.columns import MOST_CATEGORIES, Columns
from cpsjt.tables.cells import Heading
from cpsjt.tables.reading import Document
from cpsjt.vo2max.cases import FEATURES
from cpsjt.vo2max.measures import DERIVED

MOST_FEATURES = 200


class ModelTable:
    """A table, the rows of it that are kept, and a notice of everything left out."""

    def __init__(self, path: Path, target: str, group: str | None) -> None:
        document, wanted = Document(path), Heading.parse(target).name
        table = document.table(
            lambda titles: len(titles) > 1 and any(t.name == wanted for t in titles)
        )
        table = table or document.table(lambda titles: sum(bool(t.name) for t in titles) > 1)
        if table is None:
            raise InputError(f"{path} is not a table. It needs a header and at least two columns.")
        self.notices: list[str] = []
        self._table, self._columns, self._target = table, Columns(table), target
        self._target_column = self._columns.require(target)
        self._y = table.numbers(self._target_column)
        self._is_ours = None not in map(self._columns.index, ("stop_reason", "endured_s", "valid"))
        self._kept = (
            np.array(self._words("valid")) == "true" if self._is_ours else np.ones(len(table), bool)
        )
        if self._is_ours and wanted == "vo2max":
            self.notices.append("'vo2max' is cpsjt's own estimate. The measured one is lab_vo2max.")
        if not self._kept.all():
            self.notices.append(f"Left out {(~self._kept).sum()} tests that are not valid.")

        self._id_column = self._columns.fields.get("id")
        group = group or ("participant" if self._is_ours else None)
        self._group_column = self._columns.require(group) if group else None
        self._people = np.array(self._words(group) if group else range(len(table)), dtype=str)
        if (
            not group
            and self._id_column is not None
            and len(set(table.texts(self._id_column))) < len(table)
        ):
            title = table.headings[self._id_column].text
            self.notices.append(f"People repeat, which flatters every model. Pass --group {title}.")

    def features(self, named: Sequence[str] | None, indices: Sequence[str]) -> dict[str, Floats]:
        columns = self._columns
        chosen: dict[str, Floats] = {}
        for name in named or (FEATURES if self._is_ours else ()):
            if columns.index(name) == self._target_column:
                raise InputError(f"{name!r} is the target, so it cannot be a feature too.")
            derivable = columns.index(name) is None and name.lower() in DERIVED
            values = columns.derived(name.lower()) if derivable else None
            if derivable and values is None:
                raise InputError(
                    f"{self._table.path} has neither {name!r} nor the measurements that it is "
                    "derived from. docs/models.md names them."
                )
            chosen |= (
                columns.encoded(columns.require(name)) if values is None else {name.lower(): values}
            )
        if chosen:
            return chosen
        for column, heading in enumerate(self._table.headings):
            cells = set(self._table.texts(column))
            if (
                column in (self._target_column, self._group_column, self._id_column)
                or not heading.name
            ):
                continue
            if cells == {""} or (
                not self._table.is_numeric(column) and len(cells) > MOST_CATEGORIES
            ):
                self.notices.append(f"{heading.text!r} is empty or free text, and is left out.")
            else:
                chosen |= columns.encoded(column)
        derived = {name: columns.derived(name) for name in indices if columns.index(name) is None}
        return chosen | {name: values for name, values in derived.items() if values is not None}

    def keep_complete(self, features: dict[str, Floats], skip: bool) -> None:
        unnamed = np.where(self._people == "", np.nan, 0)
        for name, values in {self._target: self._y, **features, "the group": unnamed}.items():
            if not len(empty := np.flatnonzero(self._kept & np.isnan(values))):
                continue
            if not skip:
                raise InputError(
                    f"{self._table.place(empty[0])}: {name!r} is empty ({len(empty)} such rows). "
                    "Fill them in, choose other --features, or pass --skip-incomplete."
                )
            self.notices.append(f"Left out {len(empty)} rows in which {name!r} is empty.")
            self._kept[empty] = False
        if self._kept.sum() < 2:
            raise InputError(
                f"{self._table.path}: too few rows are valid and complete. Add more people."
            )

    def varying(self, features: dict[str, Floats]) -> dict[str, Floats]:
        if not np.ptp(self._y[self._kept]):
            raise InputError(
                f"{self._table.path}: the target {self._target!r} is constant. Choose another."
            )
        varying = {
            name: values[self._kept]
            for name, values in features.items()
            if np.ptp(values[self._kept])
        }
        for name in [name for name in features if name not in varying]:
            what = (
                "Only one sex is present, so sex"
                if name == "male"
                else f"{name!r} is constant, so it"
            )
            self.notices.append(f"{what} is left out.")
        if not 0 < len(varying) <= MOST_FEATURES:
            raise InputError(
                f"{self._table.path} gives {len(varying)} features that are not constant. "
                f"Name 1 to {MOST_FEATURES} with --features."
            )
        return varying

    def optional(self, names: Sequence[str]) -> dict[str, Floats]:
        found: dict[str, Floats] = {}
        for column in map(self._columns.index, names):
            if column is not None and column != self._target_column:
                with suppress(InputError):
                    found |= self._columns.encoded(column)
        return {name: values[self._kept] for name, values in found.items()}

    def dataset(self, features: dict[str, Floats]) -> Dataset:
        """The features, and for their baseline any other demographics that are complete."""
        x = features | {
            k: v for k, v in self.optional(DEMOGRAPHICS).items() if np.isfinite(v).all()
        }
        people = np.unique(self._people[self._kept], return_inverse=True)[1]
        return Dataset(
            np.column_stack(list(x.values())), self._y[self._kept], tuple(x), people, x.get("male")
        )

    def simulated(self) -> bool:
        if self._columns.index("source") is None:
            return False
        simulated = np.array(self._words("source"))[self._kept] == "simulated"
        if simulated.any() != simulated.all():
            raise InputError(
                f"{self._table.path} mixes simulated and real tests. Compare them apart."
            )
        return bool(simulated.any())

    def _words(self, title: str) -> list[str]:
        return [text.casefold() for text in self._table.texts(self._columns.require(title))]
