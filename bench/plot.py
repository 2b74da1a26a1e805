"""Draws speed-ups against message size as an SVG picture, with a panel for each benchmark."""

from __future__ import annotations

import html
import math

Curves = dict[str, dict[int, dict[int, float]]]  # benchmark, then ranks, then bytes, to the speed-up

COLUMNS, WIDTH, HEIGHT, MARGIN = 4, 190, 120, 38
LARGEST_SIZE, LEAST_GAIN, MOST_GAIN = 2**26, 0.5, 8
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]


def _x(size: int) -> float:
    return WIDTH * math.log(size, LARGEST_SIZE)


def _y(gain: float) -> float:
    return HEIGHT * math.log(MOST_GAIN / min(max(gain, LEAST_GAIN), MOST_GAIN), MOST_GAIN / LEAST_GAIN)


def _text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#333") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{html.escape(words)}</text>'


def _panel(name: str, curves: dict[int, dict[int, float]]) -> list[str]:
    parts = [_text(WIDTH / 2, -6, name)]
    for gain in (0.5, 1, 2, 4, 8):
        parts.append(f'<path d="M0 {_y(gain):.0f}h{WIDTH}" stroke="{"#000" if gain == 1 else "#ddd"}"/>')
        parts.append(_text(-4, _y(gain) + 4, f"{gain:g}", "end"))
    for size, label in ((1, "1 B"), (2**10, "1 KiB"), (2**20, "1 MiB"), (2**26, "64 MiB")):
        parts.append(_text(_x(size), HEIGHT + 13, label))
    for colour, curve in zip(COLOURS, curves.values()):
        points = " ".join(f"{_x(size):.0f},{_y(gain):.0f}" for size, gain in curve.items())
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.5"/>')
    return parts


def plot(curves: Curves) -> str:
    step_x, step_y = WIDTH + 1.3 * MARGIN, HEIGHT + 1.3 * MARGIN
    width, height = COLUMNS * step_x + MARGIN / 2, math.ceil(len(curves) / COLUMNS) * step_y + MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}"'
        ' font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text(MARGIN, 16, "Speed-up over the best peer (cut off at 0.5 and 8):", "start"),
    ]
    for index, (colour, ranks) in enumerate(zip(COLOURS, next(iter(curves.values())))):
        parts.append(_text(350 + 60 * index, 16, f"{ranks} ranks", "start", colour))
    for index, (name, each) in enumerate(curves.items()):
        x, y = MARGIN + index % COLUMNS * step_x, 1.3 * MARGIN + index // COLUMNS * step_y
        parts += [f'<g transform="translate({x:.0f} {y:.0f})">', *_panel(name, each), "</g>"]
    return "\n".join([*parts, "</svg>", ""])
