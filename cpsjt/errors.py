"""The errors that cpsjt raises on purpose. Each message says what to do next."""

import errno


class CpsjtError(Exception):
    """Something the user can put right; the command line shows it without a traceback."""


class InputError(CpsjtError, ValueError):
    """A file, table or argument that cannot be used as it is."""


class StrapError(CpsjtError):
    """Bluetooth or a strap cannot be used."""


class PacketError(StrapError):
    """A strap sent bytes that its protocol does not allow."""


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
