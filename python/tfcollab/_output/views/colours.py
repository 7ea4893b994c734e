"""Colours that readers with any common colour blindness can tell apart (Okabe and Ito's)."""

from __future__ import annotations

BLUE, ORANGE, GREEN, PINK = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
SKY, VERMILION, YELLOW, CREAM = "#56b4e9", "#d55e00", "#f0e442", "#fbdfa0"
INK, GREY, PALE, FAINT = "#1c2733", "#a5aeb7", "#d5dbe1", "#f0f2f5"

CATEGORIES = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, INK, YELLOW)
BY_DOUBT = (BLUE, "#8fcbee", GREEN, ORANGE, GREY)
LOW_TO_HIGH = ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b")
NONE_TO_MUCH = ("#ffffff", "#8fcbee", BLUE, "#08304b")


def category(number: int) -> str:
    return CATEGORIES[number % len(CATEGORIES)]
