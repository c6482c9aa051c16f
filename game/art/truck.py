"""An open safari truck heading right, with a ranger who watches the runner."""

from game.art.shapes import Picture, disc, limb, line, oval, path, placed, wave

_PAINT = "#3f6b45"
_DARK = "#2a4a30"
_CANVAS = "#eadbb4"
_STEEL = "#23262b"


def truck(phase: float, warning: bool) -> Picture:
    """`phase` runs from 0 to 1 over a fifth of a turn of the wheels."""
    hand = (44, 52 + 3 * wave(phase)) if warning else (56, 118)
    body = placed(
        line("M48 140L54 38M142 140L142 38M228 140L224 38", _STEEL, 6),
        path("M36 42C38 24 56 20 76 20L250 20C264 20 272 30 274 42Z", _CANVAS),
        line("M40 42L272 42", "#c9b584", 5),
        _person(98, "#c98d5e", -1),
        limb([(92, 110), (66, 96 if warning else 122), hand], [8, 6, 6], "#c98d5e"),
        _person(250, "#7a4a2c", 1),
        path("M268 44L276 44L304 132L284 132Z", "#bfe6f2"),
        line("M268 44L286 134M277 44L305 132", _DARK, 4),
        oval(26, 160, 14, 32, _STEEL),
        path("M32 132L300 130L372 138C384 140 388 150 388 162L388 206L32 206Z", _PAINT),
        path("M32 152L388 156L388 165L32 161Z", _CANVAS),
        line("M206 134L206 198L282 198L292 134", _DARK, 2.5),
        line("M216 174L230 174", _CANVAS, 4),
        oval(386, 152, 5, 9, "#ffe9a3"),
        oval(
            34, 180, 11 if warning else 5, 13 if warning else 8, "#ff3b30" if warning else "#a32b24"
        ),
        line("M20 204L398 204", _STEEL, 11),
        *(
            path(f"M{x - 52} 208C{x - 48} 152 {x + 48} 152 {x + 52} 208Z", _DARK)
            for x in (108, 326)
        ),
        y=16 + 1.2 * wave(phase),
    )
    return Picture(410, 270, body + _wheel(108, phase) + _wheel(326, phase))


def _person(x: float, skin: str, facing: int) -> str:
    return placed(
        limb([(0, 30), (0, 58)], [15, 16], "#cdb27c"),
        disc(0, 0, 15, skin),
        disc(14 * facing, 3, 3.5, skin),
        disc(7 * facing, 0, 1.8, _STEEL),
        path("M-15 -7C-15 -28 15 -28 15 -7Z", "#a88a52"),
        line("M-24 -7L24 -7", "#8a6e3c", 4),
        x=x,
        y=82,
    )


def _wheel(x: float, phase: float) -> str:
    treads = [placed(line("M0 -33L0 -37", _STEEL, 9), turn=24 * tread) for tread in range(15)]
    spokes = [placed(oval(0, -13, 3.2, 5, _DARK), turn=72 * spoke) for spoke in range(5)]
    hub = [disc(0, 0, 37, _STEEL), disc(0, 0, 21, _CANVAS), disc(0, 0, 5, _STEEL)]
    return placed(*treads, *hub, *spokes, x=x, y=226, turn=72 * phase)
