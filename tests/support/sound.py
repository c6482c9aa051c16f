"""What really leaves the mixer, captured by SDL's disk driver."""

import os
import time
from unittest import mock

import numpy as np

from game import sounds
from game.audio import Audio


def click_intervals_s(folder, cadences_spm, each_s, meanwhile=time.sleep):
    path = folder / "mixer.raw"
    with mock.patch.dict(os.environ, SDL_AUDIODRIVER="disk", SDL_DISKAUDIOFILE=str(path)):
        audio = Audio()
    for spm in cadences_spm:
        audio.target_spm = lambda spm=spm: spm
        meanwhile(each_s)
    audio.close()
    loud = np.flatnonzero(np.abs(np.fromfile(path, np.int16)) > 15_000)
    return np.diff(loud[np.diff(loud, prepend=-9999) > 3000]) / sounds.RATE_HZ
