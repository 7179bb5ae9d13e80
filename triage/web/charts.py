"""The geometry of the panel's charts, in a box 100 high with one unit of width for each day."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

HEIGHT = 100


@dataclass(frozen=True, slots=True)
class Block:
    day: int
    series: str
    value: float
    y: float
    height: float


@dataclass(frozen=True, slots=True)
class Columns:
    top: float
    totals: dict[str, float]
    blocks: list[Block]


def stacked(days: Sequence[Mapping[str, float]], series: Sequence[str]) -> Columns:
    top = round_top(max((sum(day.get(name, 0) for name in series) for day in days), default=0))
    blocks = []
    for index, day in enumerate(days):
        y = float(HEIGHT)
        for name in series:
            if value := day.get(name, 0):
                height = HEIGHT * value / top
                y -= height
                blocks.append(Block(index, name, value, round(y, 2), round(height, 2)))
    totals = {name: sum(day.get(name, 0) for day in days) for name in series}
    return Columns(top, {name: total for name, total in totals.items() if total}, blocks)


def lines(shares: Sequence[float | None]) -> list[list[tuple[float, float]]]:
    """Runs of points. A day with nothing to count breaks the line, and is not drawn as zero."""
    points = [
        None if share is None else (day + 0.5, round(HEIGHT * (1 - share), 2))
        for day, share in enumerate(shares)
    ]
    return [list(filter(None, run)) for is_drawn, run in groupby(points, key=bool) if is_drawn]


def round_top(largest: float) -> float:
    """The next round number whose half is round too."""
    if largest <= 0:
        return 2
    unit = 10.0 ** math.floor(math.log10(largest))
    return next(step * unit for step in (2, 4, 6, 8, 10) if step * unit >= largest)
