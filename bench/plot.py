"""Draws the delays in results/live.json."""

from pathlib import Path

from matplotlib.figure import Figure

from bench.scoring import Figures


def draw_delays(live: Figures, path: Path) -> None:
    figure = Figure(figsize=(7.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for number, (system, figures) in enumerate(live.items()):
        shown, settled = (figures[name]["percentiles"] for name in ("shown_s", "settled_s"))
        axes.plot(settled, range(0, 101, 2), f"C{number}-", label=f"{system}, settled")
        if shown != settled:
            axes.plot(shown, range(0, 101, 2), f"C{number}--", label=f"{system}, shown")
    axes.set(xlabel="Seconds after the word ends", ylabel="Words, %", xlim=(-0.5, 8), ylim=(0, 100))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", fontsize="small")
    figure.savefig(path, dpi=110)
