"""The look that the formats share. Colours are for white paper, and the HTML style sheet has those for dark screens."""

from typing import Literal

Tone = Literal["good", "bad", "warning", "accent", "muted"]

SERIES = ("#2457c5", "#e08a1e", "#1d9a8a", "#b9478f", "#6fa8e8", "#7a5bc7", "#8aa32e", "#9a6b4a", "#d9695f", "#7d8796")
SHADES = ("#eef3fc", "#dae5f8", "#c2d4f4", "#a6c0ee")
"""Behind the cells of a heat map, from the smallest values to the largest."""
COLOURS = {
    "paper": "#ffffff",
    "ink": "#1b2230",
    "muted": "#626c7c",
    "rule": "#dfe3ea",
    "wash": "#f4f6f9",
    "band": "#dce6f7",
    "rest": "#aab2bf",
    "total": "#4b566b",
    "accent": "#2457c5",
    "good": "#17784f",
    "bad": "#bf3a30",
    "warning": "#935f00",
    "caution": "#fdf4df",
    **{f"shade{number}": colour for number, colour in enumerate(SHADES, 1)},
    **{f"series{number}": colour for number, colour in enumerate(SERIES)},
}
# For Latin and for Japanese text. Both come with Office on Windows and on macOS.
OFFICE_FONTS = ("Calibri", "Yu Gothic")


def tone_of(change: float | None, good_direction: str | None) -> Tone | None:
    """A change is good or bad only when the metric says which way it should go."""
    if not change or not good_direction:
        return None
    return "good" if (change > 0) == (good_direction == "up") else "bad"
