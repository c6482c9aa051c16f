"""Commands that keep the roster."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cpsjt.cli import options
from cpsjt.cli.output import print_columns, say

app = typer.Typer(
    help="Add, import, list and erase participants.", no_args_is_help=True, rich_markup_mode=None
)

Id = Annotated[str, Argument(metavar="ID", help="A code, not a name.")]


@app.command()
def add(
    participant: Id,
    sex: Annotated[str | None, Option(help="F or M.")] = None,
    age: Annotated[float | None, Option(help="In years.")] = None,
    height_cm: Annotated[float | None, Option("--height-cm", "--height")] = None,
    weight_kg: Annotated[float | None, Option("--weight-kg", "--weight")] = None,
    max_hr: Annotated[float | None, Option(help="Measured in a laboratory test.")] = None,
    ceiling: Annotated[
        float | None, Option(help="A clinician's highest allowed heart rate.")
    ] = None,
    vo2max: Annotated[float | None, Option(help="Measured in a laboratory, in mL/kg/min.")] = None,
    medication: Annotated[
        bool | None,
        Option("--medication/--no-medication", help="Rate-limiting, such as a beta blocker."),
    ] = None,
    cosmed: Annotated[
        Path | None, Option(metavar="FILE", help="Take max HR and VO2max from this export.")
    ] = None,
    study: options.StudyFolder = options.STUDY,
) -> None:
    """Add a person, or update the values given."""
    from cpsjt.study.cosmed import read_cosmed
    from cpsjt.study.folder import Study
    from cpsjt.study.people import SEXES
    from cpsjt.study.roster import checked_participant

    if sex:
        sex = SEXES.get(sex.casefold(), sex)
    given = {
        "id": participant,
        "sex": sex,
        "age_years": age,
        "height_cm": height_cm,
        "weight_kg": weight_kg,
        "max_hr_bpm": max_hr,
        "ceiling_bpm": ceiling,
        "lab_vo2max": vo2max,
        "rate_limiting_medication": medication,
    }
    values = {name: value for name, value in given.items() if value is not None}
    if cosmed:
        values = read_cosmed(cosmed)._asdict() | values
    (person,) = Study(study).add([checked_participant(values)])
    saved = person.model_dump(exclude_defaults=True)
    say(", ".join(f"{name} {value}" for name, value in saved.items()))


@app.command("import")
def import_table(
    table: Annotated[Path, Argument(help="CSV, xlsx or Parquet.")],
    study: options.StudyFolder = options.STUDY,
) -> None:
    """Add or update everyone in a table. If any row is refused, nothing changes."""
    from cpsjt.study.folder import Study
    from cpsjt.study.roster import read_roster

    roster = read_roster(table)
    imported = Study(study).add(roster.people.values())
    say(f"People imported: {len(imported)}.")
    unused = next(iter(roster.other_columns.values()), None)  # Every row has the same titles.
    if unused:
        say(f"Columns that were not copied: {', '.join(unused)}.")


@app.command("list")
def list_people(study: options.StudyFolder = options.STUDY) -> None:
    """Show everyone on the roster."""
    from cpsjt.study.folder import Study
    from cpsjt.trial.participant import Participant

    people = list(Study(study).roster().people.values())
    if not people:
        say(f"{study} has nobody on its roster. Add someone with `cpsjt roster add ID`.")
        return
    rows = [person.model_dump(exclude_defaults=True) for person in people]
    names = [name for name in Participant.model_fields if any(name in row for row in rows)]
    cells = [[_cell(row.get(name, "")) for name in names] for row in rows]
    print_columns([names, *cells])


def _cell(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


@app.command()
def erase(
    participant: Id,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    study: options.StudyFolder = options.STUDY,
) -> None:
    """Remove a person from the roster and the model, and delete their sessions and reports."""
    from cpsjt.study.folder import Study

    if not yes:
        typer.confirm(
            f"Delete everything about {participant} in {study}, for good?", abort=True, err=True
        )
    folder = Study(study)
    for path in folder.erase(participant):
        say(f"Deleted {path}")
    for path in folder.unreadable:
        say(f"{path} could not be read, so check by hand whether it is theirs.")
    if folder.model_path.exists() and not any(
        each.is_used for each in folder.models().calibrations
    ):
        say("Without them, no fitted model qualifies. Run `cpsjt fit` to check it afresh.")
    say(f"{participant} is erased. Copies outside {study} are not touched.")
