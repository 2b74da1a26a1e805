"""Tables in Markdown, as docs/performance.md holds them."""

from __future__ import annotations

import math
from collections.abc import Iterable


def number(value: float) -> str:
    """Three digits, or all before the point."""
    if not math.isfinite(value):
        return "failed"
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def print_row(*cells: str | float) -> None:
    print("|", " | ".join(each if isinstance(each, str) else number(each) for each in cells), "|", flush=True)


def print_head(title: str, first: str, columns: Iterable[str]) -> None:
    names = list(columns)
    print(f"\n### {title}\n")
    print_row(first, *names)
    print("|---|" + "--:|" * len(names))
