"""The study's pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from bench.tables import WORK

COLOURS = ["#000000", "#0072b2", "#56b4e9", "#d55e00", "#009e73", "#cc79a7"]


@dataclass
class Panel:
    title: str
    x_label: str
    y_label: str
    xs: Sequence[float]
    lines: Mapping[str, Sequence[float]]
    logarithmic: bool = True


def save(name: str, panels: Sequence[Panel], columns: int) -> None:
    rows = len(panels) // columns
    figure = Figure((4.8 * columns, 3.5 * rows), layout="constrained")
    labelled: list[str] = []
    for axes, panel in zip(figure.subplots(rows, columns, squeeze=False).flat, panels, strict=True):
        for (label, ys), colour in zip(panel.lines.items(), COLOURS, strict=False):
            axes.plot(panel.xs, ys, ".-", label=label, color=colour)
        if panel.logarithmic:
            axes.set(xscale="log", yscale="log")
            axes.set_xticks(panel.xs, [f"{x:g}" for x in panel.xs], fontsize=8)
            axes.set_xticks([], minor=True)
        axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
        axes.grid(alpha=0.3)
        if labelled != list(panel.lines):
            labelled = list(panel.lines)
            axes.legend(fontsize=8)
    figure.savefig(WORK / f"butterfly-{name}.png", dpi=90)
    print(f"\n{WORK}/butterfly-{name}.png")
