"""Render tables and charts as one self-contained HTML page. Needs the `report` extra."""

import io
import textwrap
import warnings
from collections.abc import Iterable
from html import escape
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nextword_lsp.atomic import atomic_write
from nextword_lsp.evaluation.tables import (
    BarChart,
    Cell,
    Estimate,
    LineChart,
    Table,
    format_cell,
    to_estimate,
)

_MAX_BAR_GROUPS = 40
_LABEL_WIDTH = 36
_PAGE_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; }
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; border-bottom: 1px solid #ccc; }
section { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 1rem 3rem; overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
caption { caption-side: bottom; text-align: left; color: #555; font-size: .85rem; padding: .3rem .7rem; }
th, td { padding: .2rem .7rem; text-align: left; }
tr:nth-child(even) { background: #f3f5f7; }
.number { text-align: right; white-space: nowrap; }
p { color: #555; max-width: 52rem; margin: .3rem 0 .8rem; }
code { overflow-wrap: anywhere; }
.best { font-weight: bold; color: #0b6b2d; }
svg { max-width: 100%; height: auto; }
</style>
"""


def write_report(path: Path, title: str, command: str, tables: Iterable[Table]) -> None:
    """Write the report to `path`. `command` is the command line that reproduces it."""
    sections = (
        f"<h2>{_escape_cell(table.title)}</h2>\n<p>{_escape_cell(table.note)}</p>\n"
        f"<section>\n{_render_table(table)}\n{_render_chart(table)}</section>\n"
        for table in tables
    )
    heading = (
        f"<title>{_escape_cell(title)}</title>\n<h1>{_escape_cell(title)}</h1>\n<p>Made by "
        f"<code>{_escape_cell(command)}</code></p>\n"
    )
    page = f"{_PAGE_HEAD}{heading}{''.join(sections)}</html>\n"
    with atomic_write(path) as file:
        file.write(page.encode())


def _escape_cell(cell: Cell) -> str:
    return escape(format_cell(cell))


def _render_table(table: Table) -> str:
    is_numeric = table.numeric_columns

    def render_cell(tag: str, cell: Cell, column: int) -> str:
        classes = ["number"] * is_numeric[column] + ["best"] * (tag == "td" and table.is_best(cell, column))
        return (
            f'<{tag} class="{" ".join(classes)}">{_escape_cell(cell)}</{tag}>'
            if classes
            else f"<{tag}>{_escape_cell(cell)}</{tag}>"
        )

    def render_row(tag: str, cells: Iterable[Cell]) -> str:
        return f"<tr>{''.join(render_cell(tag, cell, column) for column, cell in enumerate(cells))}</tr>\n"

    has_best_value = any(
        table.is_best(cells[column], column)
        for cells in table.rows
        for column in range(len(cells))
        if table.best
    )
    has_margins = any(isinstance(cell, Estimate) for cells in table.rows for cell in cells)
    legend = " ".join(
        ["± is a 95% interval over paragraphs."] * has_margins
        + ["The best value is in bold."] * has_best_value
    )
    caption = f"<caption>{legend}</caption>\n" if legend else ""
    body = "".join(render_row("td", cells) for cells in table.rows)
    return f"<table>\n{caption}{render_row('th', table.headers)}{body}</table>"


def _render_chart(table: Table) -> str:
    if not (table.chart and table.rows):
        return ""
    # Keep labels as SVG text, so the browser renders any script, and do not parse `$` as math.
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rc("svg", fonttype="none", hashsalt=format_cell(table.title))
        matplotlib.rc("text", parse_math=False)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        axes = Figure((7, 3.5), layout="constrained").add_subplot()
        axes.spines[["top", "right"]].set_visible(False)
        if isinstance(table.chart, BarChart):
            _draw_bars(axes, table, table.chart)
        else:
            _draw_curve(axes, table.chart)
        svg = io.StringIO()
        figure = axes.get_figure(root=True)
        assert figure is not None
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _draw_bars(axes: Axes, table: Table, chart: BarChart) -> None:
    rows, thickness = table.rows[:_MAX_BAR_GROUPS], 0.8 / len(chart.columns)
    positions = np.arange(len(rows))
    legend_handles = []
    for index, column in enumerate(chart.columns):
        lengths, margins = zip(
            *(to_estimate(row[table.headers.index(column, 1)]) for row in rows), strict=True
        )
        centers = positions + (index + 0.5) * thickness - 0.4
        legend_handles.append(
            axes.barh(centers, lengths, thickness, xerr=margins if any(margins) else None).patches[0]
        )
    labels = [textwrap.wrap(format_cell(row[0]), _LABEL_WIDTH) for row in rows]
    axes.set_yticks(positions, ["\n".join(lines) for lines in labels])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel(chart.unit + f" (first {len(rows)} rows)" * (len(rows) < len(table.rows)))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    figure = axes.get_figure(root=True)
    assert figure is not None
    height = 0.7 + len(rows) * max(0.14 + 0.12 * len(chart.columns), 0.08 + 0.18 * max(map(len, labels)))
    if len(chart.columns) > 1:
        figure.legend(
            legend_handles, [*map(format_cell, chart.columns)], loc="outside right upper", frameon=False
        )
        height = max(height, 0.3 + 0.25 * len(chart.columns))
    figure.set_figheight(height)


def _draw_curve(axes: Axes, chart: LineChart) -> None:
    axes.semilogx(*zip(*chart.points, strict=True))
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    if chart.reference_points:
        axes.loglog(*zip(*chart.reference_points, strict=True), linestyle="--", color="gray")
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.yaxis.set_minor_formatter("")
    else:
        axes.set_ylim(0, 101)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.grid(alpha=0.3)
