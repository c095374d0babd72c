"""Settled F1 against delay."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def plot_settling(taggers: dict[str, dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, results in taggers.items():
        points = [*results["settling_curve"], results["ami_settled"]]
        delays, scores = ([point[key] for point in points] for key in ("delay_median_s", "f1"))
        (line,) = axes.plot(delays, scores, marker="o", label=name)
        axes.axhline(
            results["ami"]["f1"], color=line.get_color(), linestyle=":", label=f"{name}, whole text in view"
        )
        for point, delay, score in zip(points, delays, scores, strict=True):
            axes.annotate(
                f"{point['deadline_s']} s",
                (delay, score),
                xytext=(5, -10),
                textcoords="offset points",
                size=8,
            )
    axes.set(
        xlabel="Median settled delay (s); each point is labelled with its deadline",
        ylabel="Settled F1 on AMI ES2008",
    )
    axes.margins(0.12)
    axes.legend(loc="lower right", fontsize=8)
    figure.savefig(path, dpi=110)
