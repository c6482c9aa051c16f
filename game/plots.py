"""The live ECG strip and the result's heart-rate curve."""

import numpy as np

from game.canvas import GOLD, GREEN, PINK, SLATE, SOFT, Box, Canvas
from game.view import Floats, Summary, View, clock

_ECG_SPAN_S = 5.0


def draw_ecg(canvas: Canvas, view: View, box: Box) -> None:
    x, y, width, height = box
    if len(view.ecg_times_s) < 2 or view.time_s - view.ecg_times_s[-1] > _ECG_SPAN_S:
        canvas.text("No ECG", x + width / 2, y + height / 2, 26, SOFT, "center")
        return
    start_s = view.time_s - _ECG_SPAN_S - 0.6
    shown = (view.ecg_times_s >= start_s) & (view.ecg_times_s <= start_s + _ECG_SPAN_S)
    times_s = view.ecg_times_s[shown]
    values = view.ecg_uv[shown]
    if len(values) > 1:
        # A floor on the range keeps a strap's faint noise from filling the strip.
        share = (values - values.min()) / max(np.ptp(values), 400)
        xs = x + width * (times_s - start_s) / _ECG_SPAN_S
        gaps = np.flatnonzero(np.diff(times_s) > 0.05) + 1
        _trace(canvas, xs, y + height - (height - 18) * share, gaps, GREEN)
    for beat_s in view.beats_s[view.beats_s >= start_s].tolist():
        canvas.disc(x + width * (beat_s - start_s) / _ECG_SPAN_S, y + 5, 5, GOLD)


def draw_curve(canvas: Canvas, summary: Summary, box: Box) -> None:
    x, y, width, height = box
    known = np.isfinite(summary.heart_rate_bpm)
    if known.sum() < 2:
        canvas.text("No heart rate to show", x + width / 2, y + height / 2, 26, SOFT, "center")
        return
    time_s = summary.time_s[known]
    bpm = summary.heart_rate_bpm[known]
    low = bpm.min() // 20 * 20
    high = max(bpm.max(), summary.limit_bpm or 0) + 8

    def up(value: Floats | float) -> Floats:
        return np.asarray(y + height * (high - value) / (high - low))

    def across(value: Floats | float) -> Floats:
        return np.asarray(x + width * value / time_s[-1])

    for mark in np.arange(low, high, 20):
        canvas.lines([(x, float(up(mark))), (x + width, float(up(mark)))], SLATE, 1)
        canvas.text(f"{mark:.0f}", x - 10, float(up(mark)), 16, SOFT, "midright")
    for mark in np.arange(0, time_s[-1], 120 if time_s[-1] > 300 else 30):
        canvas.text(clock(mark), float(across(mark)), y + height + 16, 16, SOFT, "center")
    stop_x = float(across(summary.exercise_s))
    canvas.lines([(stop_x, y), (stop_x, y + height)], SOFT, 1)
    canvas.text("stop", stop_x + 6, y + height - 12, 16, SOFT)
    if summary.limit_bpm:
        limit_y = float(up(summary.limit_bpm))
        canvas.lines([(x, limit_y), (x + width, limit_y)], GOLD, 1)
        canvas.text(f"limit {summary.limit_bpm:.0f} bpm", x + 6, limit_y - 12, 16, GOLD)
    _trace(canvas, across(time_s), up(bpm), np.flatnonzero(np.diff(time_s) > 1.5) + 1, PINK)


def _trace(
    canvas: Canvas, xs: Floats, ys: Floats, gaps: np.ndarray, colour: tuple[int, int, int]
) -> None:
    for part in np.split(np.column_stack([xs, ys]), gaps):
        canvas.lines(part.tolist(), colour)
