"""Marks that keep a result's column out of some outputs. They go in the field's `Annotated`."""

from enum import Enum, auto


class Mark(Enum):
    PRIVATE = auto()
    """Never sent over MQTT, since it could name the person or give away their age or sex."""
    OF_THIS_RUN = auto()
    """Left out of `--json`, so that one seed always prints one object."""
