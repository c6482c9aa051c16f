"""The lion, the runner and the truck, moving as the measured pace says."""

import math
import random
from dataclasses import dataclass

from game.art.lion import lion
from game.art.runner import runner
from game.art.shapes import Picture, disc, faint, oval
from game.art.truck import truck
from game.canvas import Canvas
from game.savannah import Savannah
from game.view import View

_POSES = 20
_WHEEL_POSES = 4
_GROUND_Y = 642
_STEP_LENGTH = 170
_RUNNER_X = 660
_LION_X = 190
_TRUCK_X = 1100
_DUST_S = 0.7
_DUST_SIZES = 8


@dataclass
class Motion:
    """What carries on from frame to frame, even when the window is resized."""

    distance: float = 0.0
    strides: float = 0.0
    lion_strides: float = 0.0
    runner_x: float = _RUNNER_X
    lion_x: float = -260.0


def _shadow(width: int) -> Picture:
    return Picture(width, 20, faint(0.22, oval(width / 2, 10, width / 2, 9, "#2b160c")))


def _dust(age: int) -> Picture:
    radius = 8 + 3 * age
    puffs = [
        disc(40 + dx * radius, 40 + dy * radius, 0.7 * radius, "#fbe9c6")
        for dx, dy in ((-0.5, 0.2), (0.5, 0.3), (0, -0.3))
    ]
    return Picture(80, 80, faint(0.5 * (1 - age / _DUST_SIZES), *puffs))


class Chase:
    def __init__(self, canvas: Canvas, motion: Motion) -> None:
        self._canvas = canvas
        self._motion = motion
        self._savannah = Savannah(canvas)
        self._puffs: list[tuple[float, float, float]] = []
        self._rng = random.Random(0)

    def rehearse(self) -> None:
        """Render every pose now, so that no frame of a test has to."""
        for pose in range(_POSES):
            self._canvas.picture(runner, pose / _POSES)
            for alarmed in (False, True):
                self._canvas.picture(lion, pose / _POSES, alarmed)
                self._canvas.picture(truck, pose % _WHEEL_POSES / _WHEEL_POSES, alarmed)

    def draw_backdrop(self, daytime: float) -> None:
        self._savannah.draw_behind(self._motion.distance, daytime)
        self._savannah.draw_in_front(self._motion.distance)

    def draw(self, view: View, step_s: float, reduced_motion: bool) -> None:
        canvas = self._canvas
        motion = self._motion
        target_spm = view.target_spm or 0
        cadence_spm = target_spm if view.cadence_spm is None or not target_spm else view.cadence_spm
        self._advance(view, step_s, cadence_spm, reduced_motion)
        self._savannah.draw_behind(motion.distance, view.progress)
        for age_s, x, y in self._puffs:
            canvas.put(canvas.picture(_dust, int(age_s / _DUST_S * _DUST_SIZES)), x, y, "center")
        wheels = int(motion.distance / 14) % _WHEEL_POSES / _WHEEL_POSES
        figures = (
            (canvas.picture(truck, wheels, view.cue == "ease_off"), _TRUCK_X, 380),
            (
                canvas.picture(runner, _pose(motion.strides) if cadence_spm else None),
                motion.runner_x,
                110,
            ),
            (canvas.picture(lion, _pose(motion.lion_strides), view.lion_warns), motion.lion_x, 290),
        )
        for image, x, shadow_width in figures:
            canvas.put(canvas.picture(_shadow, shadow_width), x, _GROUND_Y - 4, "center")
            canvas.put(image, x, _GROUND_Y, "midbottom")
        self._savannah.draw_in_front(motion.distance)

    def _advance(self, view: View, step_s: float, cadence_spm: float, reduced_motion: bool) -> None:
        motion = self._motion
        steps = cadence_spm / 60 * step_s
        landed = int(2 * motion.strides + steps) > int(2 * motion.strides)
        motion.strides += steps / 2
        motion.lion_strides += (view.target_spm or 0) / 90 * step_s
        travelled = 0 if reduced_motion else steps * _STEP_LENGTH
        motion.distance += travelled

        lead = min(max(cadence_spm / view.target_spm - 1, -0.06), 0.09) if view.target_spm else 0
        runner_x = _RUNNER_X + 1900 * lead * (1 - view.danger) - 130 * view.danger
        lion_x = _LION_X + 120 * view.danger if view.phase == "exercise" else -260
        ease = 1 - math.exp(-3 * step_s)
        motion.runner_x += ease * (runner_x - motion.runner_x)
        motion.lion_x += ease * (lion_x - motion.lion_x)

        self._puffs = [
            (age_s + step_s, x - 0.6 * travelled, y - 40 * step_s)
            for age_s, x, y in self._puffs
            if age_s + step_s < _DUST_S
        ]
        if landed and not reduced_motion:
            for x in (motion.runner_x - 20, motion.lion_x - 70, motion.lion_x + 50, _TRUCK_X - 130):
                self._puffs.append((0, x + self._rng.uniform(-14, 14), _GROUND_Y - 12))


def _pose(strides: float) -> float:
    return int(strides * _POSES) % _POSES / _POSES
