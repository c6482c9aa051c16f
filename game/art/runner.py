"""The runner, facing right, with a chest strap."""

from game.art.shapes import Picture, disc, joints, limb, line, oval, path, placed, wave

_SKIN = "#a8683f"
_FAR_SKIN = "#875030"
_HAIR = "#23150f"
_SHIRT = "#12b5b0"
_SHORTS = "#1f2f55"
_FAR_SHORTS = "#16213d"


def runner(phase: float | None) -> Picture:
    """`phase` runs from 0 to 1 over two steps; None is standing."""
    effort = float(phase is not None)
    cycle = phase or 0.0
    chest = placed(
        limb([(1, -66), (4, -84)], [7, 7], _SKIN),
        path("M-15 2C-14 -24 -20 -48 -14 -66C-8 -75 10 -75 16 -64C23 -46 15 -24 16 2Z", _SHIRT),
        line("M-16 -40L18 -38", _HAIR, 6),
        oval(18, -38, 4, 6, "#ff5d5d"),
        placed(_head(cycle, effort), x=7, y=-96),
        _arm(cycle + 0.5, effort, _SKIN, _SHIRT),
        turn=11 * effort,
    )
    body = placed(
        placed(_arm(cycle, effort, _FAR_SKIN, "#0d8c88"), turn=11 * effort),
        _leg(cycle + 0.5, effort, _FAR_SKIN, _FAR_SHORTS),
        _leg(cycle, effort, _SKIN, _SHORTS),
        chest,
        x=120,
        y=141 + effort * (2 + 6 * wave(2 * cycle, 0.2)),
    )
    return Picture(240, 270, body)


def _leg(phase: float, effort: float, skin: str, shorts: str) -> str:
    thigh = effort * (15 + 44 * wave(phase))
    shin = thigh - effort * (58 + 46 * wave(phase, 0.31))
    hip, knee, ankle = joints((0, 2), [(56, thigh), (55, shin)])
    shoe = placed(
        path("M-9 -5L6 -6C10 1 26 2 26 10L-10 10Z", "#fafafa"),
        line("M-9 11L25 11", "#ff5d5d", 4),
        x=ankle[0],
        y=ankle[1],
        turn=-shin * 0.8,
    )
    hem = joints(hip, [(28, thigh)])[1]
    calf = joints(knee, [(18, shin - 4)])[1]
    return (
        limb([hip, knee, calf, ankle], [14, 9, 9.5, 5], skin)
        + shoe
        + limb([hip, hem], [16.5, 14], shorts)
    )


def _arm(phase: float, effort: float, skin: str, sleeve: str) -> str:
    upper = effort * (-8 + 48 * wave(phase))
    points = joints((0, -60), [(35, upper), (31, upper + 10 + 84 * effort)])
    cuff = joints(points[0], [(13, upper)])[1]
    return (
        limb(points, [8, 6, 5], skin)
        + disc(*points[-1], 7, skin)
        + limb([points[0], cuff], [10, 9], sleeve)
    )


def _head(phase: float, effort: float) -> str:
    flutter = 5 * effort * wave(2 * phase)
    return "".join(
        [
            oval(0, 0, 17, 19, _SKIN),
            path("M15 -4L22 5L15 7Z", _SKIN),
            path("M17 -8C16 -28 -20 -28 -20 -2C-19 6 -15 10 -11 12C-9 2 -4 -8 17 -8Z", _HAIR),
            line(f"M16 -10L-18 -5M-19 -5Q-28 {-8 + flutter} -37 {-2 - flutter}", "#ff5d5d", 4.5),
            disc(-4, 3, 4, _FAR_SKIN),
            disc(10, -1, 2, _HAIR),
            line("M8 10Q11 12 14 11", _HAIR, 1.6),
        ]
    )
