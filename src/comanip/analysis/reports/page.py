"""The one page builder behind every report: a single HTML file that needs no network or script.

All text is escaped. A page is a list of blocks:

    write_page(path, "Study", [Heading("Work"), Table(["Strategy", "J"], rows), Plot.of(figure)])
"""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from comanip import __version__
from comanip.folders import new_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
INK, GREY = "#1c2430", "#7a8594"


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
class Plot:
    picture: Markup
    caption: str = ""

    @classmethod
    def of(cls, figure: "Figure", caption: str = "") -> "Plot":
        """Embed a matplotlib figure."""
        image = io.BytesIO()
        figure.savefig(image, format="svg", bbox_inches="tight", metadata={"Date": None})
        picture = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">')
        return cls(picture.format(caption, base64.b64encode(image.getvalue()).decode()), caption)

    @classmethod
    def deferred(cls, svg: Markup, caption: str = "") -> "Plot":
        """Embed one of our own SVG images so that the browser reads it only once it is shown."""
        source = quote(str(svg).replace('"', "'"), safe=" <>='/:,;()")
        return cls(
            Markup(f'<img loading="lazy" alt="" src="data:image/svg+xml,{source}">'), caption
        )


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


@cache
def load_template(name: str) -> jinja2.Template:
    """Return one of our templates, with escaping on."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("comanip.analysis.reports"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template(name)


def write_page(path: Path, title: str, blocks: Sequence[Block], subtitle: str = "") -> None:
    """Write the page."""
    page = load_template("page.html").generate(
        title=title, subtitle=subtitle, blocks=blocks, version=__version__
    )
    with new_file(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page)
