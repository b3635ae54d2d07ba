"""The one page builder behind every report: a single HTML file that needs no network or script.

All text is escaped. A page is a list of blocks:

    write_page(path, "Study", [Heading("Work"), Table(["Strategy", "J"], rows), Plot("work", draw)])
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from comanip import __version__
from comanip.analysis.reports.plots import Plot, PlotFiles
from comanip.folders import new_file


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Notice:
    """Something that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are text; the rest are numbers, aligned to the right."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    labels: int = 1


@dataclass(frozen=True)
class Fold:
    """A row that opens to show more. Closed, its blocks cost the browser no layout."""

    cells: Sequence[str]
    blocks: Sequence["Block"]
    open: bool = False
    muted: bool = False


@dataclass(frozen=True)
class Folds:
    """Rows that open, under column names if there are any."""

    columns: Sequence[str]
    rows: Sequence[Fold]


Block = Heading | Text | Notice | Table | Plot | Folds


def format_number(value: float | None, digits: int = 2, scale: float = 1.0) -> str:
    """Return `value * scale` for a table's cell, or a dash where there is none."""
    return "–" if value is None else f"{value * scale:.{digits}f}"


def write_page(
    path: Path,
    title: str,
    blocks: Sequence[Block],
    subtitle: str = "",
    plot_files: PlotFiles | None = None,
) -> None:
    """Write the page and, with `plot_files`, each of its plots under plots/ beside it."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("comanip.analysis.reports"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    page = environment.get_template("page.html").generate(
        title=title, subtitle=subtitle, blocks=blocks, version=__version__
    )
    with new_file(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page)
    if plot_files:
        for plot in _find_plots(blocks):
            plot_files.save(plot, path.parent / "plots")


def _find_plots(blocks: Sequence[Block]) -> Iterator[Plot]:
    for block in blocks:
        if isinstance(block, Plot):
            yield block
        elif isinstance(block, Folds):
            for fold in block.rows:
                yield from _find_plots(fold.blocks)
