"""The command line. Commands import what they need, so that `--help` and light ones start fast."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable

import typer

from cpsjt import __version__
from cpsjt.cli import data, models, roster, testing
from cpsjt.cli.output import say
from cpsjt.errors import CpsjtError, is_disk_full

app = typer.Typer(
    help=f"cpsjt {__version__}: the gamified spot-jog fitness test. Start with `cpsjt demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_COMMANDS: tuple[Callable[..., None], ...] = (
    *(testing.demo, testing.scan, testing.run, testing.replay, testing.monitor),
    *(data.features, data.report, data.export),
    *(models.fit, models.predict, models.compare, models.simulate),
)
for command in _COMMANDS:
    app.command()(command)
app.add_typer(roster.app, name="roster")


def main() -> None:
    # Libraries build many objects that never die. Scanning them costs a third of the start-up.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Containers often turn the bytecode cache off, which triples the start-up.
    sys.dont_write_bytecode = False
    if isinstance(sys.stdout, io.TextIOWrapper):  # An ID may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Being told to quit, or losing the terminal, stops a test as cleanly as Ctrl-C.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        app(prog_name="cpsjt")
    except CpsjtError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        remedy = (
            "Free some space." if is_disk_full(error) else "Check the path and its permissions."
        )
        say(f"Error: {error.filename or 'a file'}: {error.strerror or error}. {remedy}")
        sys.exit(1)
