"""The window: draws a view, plays cues and returns key presses. It imports nothing from cpsjt."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # Standard output is for results.
