"""Signs, so that no cue rests on colour or on reading alone."""

from game.art.shapes import Picture, line, path, placed, polygon, wave

_ARROW_TURNS = {"faster": 0, "ease_off": 180, "lift_knees": -90}


def arrows(cue: str) -> Picture:
    chevrons = line("M-22 -20L-2 0L-22 20M4 -20L24 0L4 20", "#121624", 10)
    return Picture(70, 70, placed(chevrons, x=35, y=35, turn=_ARROW_TURNS[cue]))


def heart() -> Picture:
    return Picture(40, 36, path("M20 35C-14 12 6 -10 20 8C34 -10 54 12 20 35Z", "#ff8080"))


def warning() -> Picture:
    triangle = polygon([(70, 4), (138, 122), (2, 122)], "#121624")
    return Picture(140, 126, triangle + line("M70 44L70 82M70 104L70 105", "#ffc857", 14))


def octagon() -> Picture:
    def ring(radius: float, fill: str) -> str:
        turns = [(corner + 0.5) / 8 for corner in range(8)]
        return polygon(
            [(220 + radius * wave(t), 220 + radius * wave(t, 0.25)) for t in turns], fill
        )

    return Picture(440, 440, ring(236, "#fffcf5") + ring(218, "#c81824"))
