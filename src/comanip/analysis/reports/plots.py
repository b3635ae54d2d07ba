"""What all plots share. Each is drawn anew for its width: a page's, or a journal's column's."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np
from markupsafe import Markup

from comanip.folders import new_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes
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

PAGE_WIDTH = 10.3  # inches
LEAST_PANEL = 1.5  # inches
PAGE_TYPE, PRINT_TYPE = 9, 7  # points
LONGEST_LABEL = 36  # characters
STYLE: dict[Any, Any] = {
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "figure.labelsize": "medium",
    "legend.frameon": False,
    "text.parse_math": False,  # A label is the user's text: its dollar signs are not mathematics.
    "svg.hashsalt": "comanip",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Journals refuse matplotlib's usual Type 3 fonts.
    "savefig.dpi": 300,
}


@dataclass(frozen=True)
class Plot:
    """`draw` makes a figure of `get_width()` inches. `name` is that of its file."""

    name: str
    draw: Callable[[], "Figure"]
    caption: str = ""
    on_page: bool = True  # Otherwise it is only saved.

    def embed(self) -> Markup:
        """As an image that the browser reads only once it is shown."""
        image = self.render("svg", PAGE_WIDTH, PAGE_TYPE).decode(errors="replace")
        source = quote(" ".join(image[image.index("<svg") :].split()), safe=" <>='/:,;()")
        return Markup(f'<img loading="lazy" alt="" src="data:image/svg+xml,{source}">')

    def render(self, file_format: str, width: float, type_size: float) -> bytes:
        from matplotlib import rc_context

        image = io.BytesIO()
        undated = {"svg": {"Date": None, "Creator": None, "Type": None, "Format": None}}
        sized: dict[Any, Any] = {"figure.figsize": (width, width), "font.size": type_size}
        with rc_context(STYLE | sized), warnings.catch_warnings():
            if file_format == "svg":  # Its viewer draws the letters, with fonts that we lack.
                warnings.filterwarnings("ignore", "Glyph")
            metadata = undated.get(file_format, {"CreationDate": None})
            self.draw().savefig(image, format=file_format, metadata=metadata)
        return image.getvalue()


@dataclass(frozen=True)
class PlotFiles:
    """How a report's plots are saved for print."""

    file_format: str
    width_mm: float

    def save(self, plot: Plot, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        with new_file(folder / f"{plot.name}.{self.file_format}") as draft:
            draft.write_bytes(plot.render(self.file_format, self.width_mm / 25.4, PRINT_TYPE))


def get_width() -> float:
    """Of the plot that is being drawn, in inches."""
    from matplotlib import rcParams

    return rcParams["figure.figsize"][0]


def count_across(wanted: int, least: float = LEAST_PANEL) -> int:
    """How many things of `least` inches stand side by side, so that their rows are even."""
    rows = -(-wanted // max(int(get_width() / least), 1))
    return -(-wanted // rows)


def start_figure(height: float, finds_margins: bool = True) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(get_width(), height), layout="constrained" if finds_margins else None)


def lay_out(rows: int, columns: int, height: float, **options: Any) -> tuple["Figure", np.ndarray]:
    """A figure, and its panels (rows, columns). Rows that are too long for the width wrap.

    `height` is in inches, on a page. In a narrow plot the panels shrink a little.
    """
    across = count_across(columns)
    down = rows * -(-columns // across)
    shrunk = np.clip(get_width() / across / (PAGE_WIDTH / columns), 0.7, 1.0)
    figure = start_figure(height * shrunk * down / rows)
    grid = figure.subplots(down, across, squeeze=False, **options).reshape(rows, -1)
    for spare in grid[:, columns:].flat:
        spare.remove()
    for axes in grid.flat if across < columns else ():
        axes.tick_params(labelbottom=True)  # The panel with the shared labels may be gone.
    return figure, grid[:, :columns]


def add_legend(figure: "Figure", *panels: "Axes") -> None:
    """One legend above the figure, for all that is labelled in these panels."""
    entries = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        across = count_across(len(entries), 0.55 + 0.055 * max(map(len, entries)))
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=across)


def shorten(label: str) -> str:
    """A user's text as a plot's label."""
    label = " ".join("".join(c if c.isprintable() else " " for c in label).split())
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
