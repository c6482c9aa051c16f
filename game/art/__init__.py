"""Original vector art, written as SVG in code so that it poses freely and scales sharply."""
