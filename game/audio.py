"""The beat and the cues.

Clicks are rendered into consecutive blocks of PCM and queued, so their spacing is exact to the
sample. A thread of its own feeds them, so a stop silences the beat and sounds the alarm even if
drawing is stuck.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np
import pygame

from game import sounds
from game.view import CUE_WORDS, Floats, View

_BLOCK_S = 0.4
"""One block plays while one waits, so under a second is ever queued."""
_BLOCK = round(_BLOCK_S * sounds.RATE_HZ)
_POLL_S = 0.01
_LEAST_ALARM_S = 1.0
_REPEAT_S = {"roar": 4.0, "cue": 2.5, "alarm": 2.0}
_NEVER_MUTED = ("stop", "alarm")


def _sound(samples: Floats) -> pygame.Sound:
    return pygame.Sound(buffer=(samples * 32767).astype(np.int16).tobytes())


class Audio:
    def __init__(self) -> None:
        self.muted = False
        """Silences everything but the stop and the recovery's alarm."""
        self.target_spm: Callable[[], float | None] = lambda: None
        self.ended_in_stop: Callable[[], bool] = lambda: False
        """Asked when the beat ends: whether to sound the alarm."""
        self.alarmed: Callable[[], bool] = lambda: False
        """The recovery's alarm repeats for as long as this is true."""
        try:
            pygame.mixer.init(sounds.RATE_HZ, -16, 1, 512, allowedchanges=0)
        except pygame.error:
            self._channel = None
            self._cues = {}
        else:
            pygame.mixer.set_reserved(1)
            self._channel = pygame.Channel(0)
            self._cues = {name: _sound(samples) for name, samples in sounds.cues().items()}
        self._click = sounds.click()
        self._click_times_s: deque[float] = deque(maxlen=16)
        self._heard: View | None = None
        self._played_s = dict.fromkeys(_REPEAT_S, -math.inf)
        self._closing = threading.Event()
        self._thread = threading.Thread(
            target=self._keep_time_come_what_may, name="beat", daemon=True
        )
        self._thread.start()

    @property
    def available(self) -> bool:
        return self._channel is not None

    def since_beat_s(self) -> float:
        now_s = time.monotonic()
        return now_s - max((t for t in list(self._click_times_s) if t <= now_s), default=-math.inf)

    def announce(self, view: View) -> None:
        """Sound whatever has changed since the last view."""
        last = self._heard or view
        self._heard = view
        if view.target_spm and (view.level or 0) > (last.level or 0):
            self._play("level")
        elif view.phase == "countdown" and math.ceil(view.remaining_s or 0) != math.ceil(
            last.remaining_s or 0
        ):
            self._play("count")
        elif (view.ready and not last.ready) or (last.phase, view.phase) == ("practice", "rest"):
            self._play("ready")
        elif view.target_spm and view.lion_warns and self._is_due("roar"):
            self._play("roar")
        elif view.cue in CUE_WORDS and self._is_due("cue"):
            self._play(view.cue)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        if self.available and self._cues["stop"].get_num_channels():
            time.sleep(_LEAST_ALARM_S)
        pygame.mixer.quit()

    def _is_due(self, kind: str) -> bool:
        if due := time.monotonic() - self._played_s[kind] > _REPEAT_S[kind]:
            self._played_s[kind] = time.monotonic()
        return due

    def _play(self, name: str) -> None:
        if name in self._cues and (name in _NEVER_MUTED or not self.muted):
            self._cues[name].play()

    def _keep_time_come_what_may(self) -> None:
        try:
            self._keep_time()
        except pygame.error:  # The device is gone. The displays then show and ring instead.
            self._channel = None
            self._cues = {}
            self._keep_time()

    def _keep_time(self) -> None:
        while not self._closing.wait(_POLL_S):
            if self.target_spm():
                self._beat_until_stopped()
                self._click_times_s.clear()
                while self._channel and self._channel.get_busy():
                    self._channel.stop()  # Stopping one block may start the queued one.
                if self.ended_in_stop():
                    self._play("stop")
                    self._played_s["alarm"] = time.monotonic()  # The stop is heard first.
            elif self.alarmed() and self._is_due("alarm"):
                self._play("alarm")

    def _beat_until_stopped(self) -> None:
        next_click = 0.0
        spill = np.zeros(len(self._click))
        ends_s = time.monotonic()
        while (target_spm := self.target_spm()) and not self._closing.is_set():
            now_s = time.monotonic()
            one_waits = self._channel.get_queue() if self._channel else ends_s - now_s > _BLOCK_S
            if one_waits:
                time.sleep(_POLL_S)
                continue
            if self._channel:
                ends_s = now_s + _BLOCK_S * self._channel.get_busy()
            block = np.concatenate([spill, np.zeros(_BLOCK)])
            while next_click < _BLOCK:
                block[int(next_click) : int(next_click) + len(self._click)] += self._click
                self._click_times_s.append(ends_s + next_click / sounds.RATE_HZ)
                next_click += 60 / target_spm * sounds.RATE_HZ
            next_click = next_click - _BLOCK
            spill = block[_BLOCK:]
            ends_s = ends_s + _BLOCK_S
            if self._channel:
                self._channel.queue(_sound(block[:_BLOCK] * (not self.muted)))
