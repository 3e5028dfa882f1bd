"""Result tables, shared by the terminal output and the HTML report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Estimate(NamedTuple):
    """A measured value, and half the width of its 95% interval."""

    value: float
    margin: float


type Cell = str | float | Estimate | None


@dataclass(frozen=True)
class BarChart:
    """A chart with a group of bars for each row of its table."""

    columns: Sequence[str]
    unit: str


@dataclass(frozen=True)
class LineChart:
    """A semi-log chart of percentages, or a log-log chart of counts with a reference line."""

    points: Sequence[tuple[float, float]]
    x_label: str
    y_label: str
    reference_points: Sequence[tuple[float, float]] = ()


@dataclass(frozen=True)
class Table:
    """A table of results, with a `note` that explains them."""

    title: str
    note: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    chart: BarChart | LineChart | None = None
    best: Mapping[str, Callable[[list[float]], float]] = field(default_factory=dict)  # By header: min or max.

    @property
    def numeric_columns(self) -> list[bool]:
        return [
            not any(isinstance(row[column], str) for row in self.rows) for column in range(len(self.headers))
        ]

    def is_best(self, cell: Cell, column: int) -> bool:
        """Whether `cell` holds the best value of `column`. False if all values are equal."""
        values = [to_estimate(row[column]).value for row in self.rows if row[column] is not None]
        select_best = self.best.get(self.headers[column])
        return bool(
            select_best
            and cell is not None
            and len(set(values)) > 1
            and to_estimate(cell).value == select_best(values)
        )


def to_estimate(cell: Cell) -> Estimate:
    """Convert `cell` to an Estimate. A plain number has a margin of zero."""
    return cell if isinstance(cell, Estimate) else Estimate(0 if isinstance(cell, str) else cell or 0, 0)


def compute_percent(numerator: float, denominator: float) -> float:
    return round(100 * numerator / max(denominator, 1), 2)


def format_cell(cell: Cell) -> str:
    """Format `cell`, escaping control characters and undecodable bytes of file names."""
    if isinstance(cell, Estimate):
        return f"{cell.value:,.2f} ±{cell.margin:.2f}"
    if isinstance(cell, str):
        return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in cell)
    if isinstance(cell, float):
        return f"{cell:.4f}" if 0 < cell < 0.01 else f"{cell:,.2f}"
    return "-" if cell is None else f"{cell:,}"


def format_tables(tables: Iterable[Table]) -> str:
    return "\n\n".join(map(_format_table, tables))


def _format_table(table: Table) -> str:
    rows = [[format_cell(cell) for cell in row] for row in (table.headers, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    justifiers = [str.rjust if is_numeric else str.ljust for is_numeric in table.numeric_columns]
    lines = (
        "  ".join(justify(cell, width) for justify, cell, width in zip(justifiers, row, widths, strict=True))
        for row in rows
    )
    return "\n".join([format_cell(table.title), *(f"  {line}".rstrip() for line in lines)])
