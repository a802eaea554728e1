"""DET plots: the miss rate against the false-alarm rate, on normal deviate axes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from tdt.base import printable
from tdt.evaluation import Curve, Detection

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PERCENT_TICKS = (0.01, 0.1, 0.5, 2, 5, 10, 20, 40, 60, 80, 90, 98)
LEAST, MOST = 0.00005, 0.99  # a rate of 0 or 1 lies at infinity, so it is drawn on the edge
RESOLUTION = 300  # points closer than this, in parts of a deviate, cannot be told apart


def det_plot(
    systems: Mapping[str, Detection], title: str = "", axes: "Axes | None" = None
) -> "Figure":
    """A topic-weighted curve for each system, with its minimum (circle) and decisions (cross)."""
    from matplotlib.figure import Figure

    if axes is None:
        axes = Figure(figsize=(6, 6), dpi=110, layout="constrained").add_subplot()
    lines, labels = [], []
    for name, measures in systems.items():
        pooled = measures.curve() is None
        if (curve := measures.curve(pooled=pooled)) is None:
            continue
        (line,) = axes.plot(*_visible_points(curve), linewidth=1.6)
        costs = measures.costs.of(curve.miss, curve.false_alarm)
        best = np.argmin(costs)
        marks = {"o": (curve.false_alarm[best], curve.miss[best])}
        figures = measures.figures(pooled=pooled)
        if figures["miss_rate"] is not None:
            marks["X"] = figures["false_alarm_rate"], figures["miss_rate"]
        for marker, rates in marks.items():
            axes.plot(*_probit(np.array(rates)), marker, color=line.get_color(), clip_on=False)
        lines.append(line)
        labels.append(f"{printable(name)}: min {costs[best]:.4f}{' (story-weighted)' * pooled}")
    _decorate(axes, title)
    for marker, label in (("o", "least cost"), ("X", "own decisions")):
        lines += axes.plot([], [], marker, color="grey")
        labels.append(label)
    for text in axes.legend(lines, labels, loc="upper right", fontsize="small").get_texts():
        text.set_parse_math(False)
    figure = axes.get_figure(root=True)
    assert figure is not None
    return figure


def _probit(rates: np.ndarray) -> np.ndarray:
    from scipy.special import ndtri

    return np.asarray(ndtri(np.clip(rates, LEAST, MOST)))


def _visible_points(curve: Curve) -> np.ndarray:
    points = _probit(np.array([curve.false_alarm, curve.miss]))
    moved = np.diff(np.round(points * RESOLUTION), axis=1, prepend=np.inf).any(axis=0)
    return points[:, moved]


def _decorate(axes: "Axes", title: str) -> None:
    ticks, labels = _probit(np.array(PERCENT_TICKS) / 100), [f"{tick:g}" for tick in PERCENT_TICKS]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    limits = tuple(_probit(np.array([0.0, 1.0])))
    axes.set(xlim=limits, ylim=limits, aspect="equal")
    axes.set(xlabel="False alarm rate (%)", ylabel="Miss rate (%)")
    axes.set_title(printable(title), parse_math=False)
    axes.tick_params(labelsize="small")
    axes.grid(alpha=0.3)
