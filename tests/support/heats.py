from cpsjt.station.heat import Heat
from cpsjt.station.player import Entrant


def solo(setup, rig, strap, folder, **hooks):
    """A heat of one. `with solo(...) as (test,)` gives its player."""
    return Heat([Entrant(setup, strap, **hooks)], rig, folder)
