#!/usr/bin/env python3
"""Draws a table of speed ratios as bars. The CSV file has a heading row, then a name and its ratios in each row."""

import argparse
import csv
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

COLOURS = ("#1f5fa8", "#e08a1e", "#3f9b5c", "#8a5bb5")


def draw(table: Path, picture: Path) -> None:
    """An empty cell gets no bar. The picture's extension gives its format."""
    with table.open(newline="", encoding="utf-8-sig") as file:
        heading, *rows = filter(None, csv.reader(file))
    series = len(heading) - 1
    ratios = np.array([[float(cell.strip().removesuffix("x") or "nan") for cell in row[1:]] for row in rows])
    figure = Figure(figsize=(7.5, 1.3 + len(rows) * (0.1 + 0.15 * series)), layout="constrained")
    axes = figure.subplots()
    thickness = 0.8 / series
    for index, (name, values) in enumerate(zip(heading[1:], ratios.T, strict=True)):
        mean = np.exp(np.nanmean(np.log(values)))
        places = np.arange(len(rows)) + (index - (series - 1) / 2) * thickness
        label = f"{name}: {mean:.2f}x in the geometric mean"
        bars = axes.barh(places, values, thickness, color=COLOURS[index % len(COLOURS)], label=label)
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(rows)), [row[0] for row in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel("netrun's speed, where the fastest peer's is 1")
    axes.margins(x=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=9)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "netc"}):  # Small, and the same each time.
        figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, metavar="TABLE.csv")
    parser.add_argument("picture", type=Path, metavar="OUT.svg")
    draw(**vars(parser.parse_args()))
