"""How every figure looks: a paper's column wide, colour-blind safe and legible in grey.

Make and save figures inside `paper_style()`. They never pass through pyplot.
"""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike

from hetlab.analysis.statistics import Estimate

COLUMN_IN = 3.5
PAGE_IN = 7.16

# Grey, then from Okabe and Ito's palette and Paul Tol's muted one.
COLOURS = (
    *("#4d4d4d", "#e69f00", "#0072b2", "#009e73", "#d55e00", "#56b4e9"),
    *("#cc79a7", "#332288", "#999933", "#882255", "#44aa99", "#117733"),
)
RED = "#b2182b"
"""For outage and failures."""
_MARKERS = "os^Dv<>PXph*d"
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2.2, 1.2))
_USUAL_ORDER = (
    *("max-rsrp", "fixed-cre", "cam-lb-ql", "cam-ql", "priced"),
    *("lb-ql", "ue-ql", "cam-lb-ql-greedy", "lb-ql-greedy"),
)
_LETTER_IN = 0.052
MOST_BANDS = 3
"""More bands than this hide each other."""
_MOST_MARKERS = 12
_MOST_IN_A_COLUMN = 7
_STYLE: dict[str, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 9,
    "text.parse_math": False,
    "axes.titlesize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.8,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.3,
    "legend.handlelength": 2.6,
    "legend.handletextpad": 0.5,
    "pdf.fonttype": 42,
}


class Look(NamedTuple):
    """Colour, marker and dashes all differ between schemes, so any one of them may be lost."""

    color: str
    marker: str
    dashes: tuple[float, ...]

    @property
    def line(self) -> dict[str, Any]:
        """Keywords for `Axes.plot`."""
        return self._asdict()


@contextmanager
def paper_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # A name in a script that the fonts lack shows as boxes, which is warning enough.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def looks(names: Sequence[str]) -> dict[str, Look]:
    """A distinct look for each name. Those of `_USUAL_ORDER` have the same in every study."""
    slots = {name: _USUAL_ORDER.index(name) for name in names if name in _USUAL_ORDER}
    for name in names:
        if name not in slots:
            family = name.partition(":")[0]
            own = [_USUAL_ORDER.index(family)] if family in _USUAL_ORDER else []
            slots[name] = next(s for s in (*own, *range(len(names))) if s not in slots.values())
    return {
        name: Look(*(kind[slots[name] % len(kind)] for kind in (COLOURS, _MARKERS, _DASHES)))  # type: ignore[arg-type]
        for name in names
    }


def new_figure(
    x_label: str = "", y_label: str = "", height_in: float = 2.3, width_in: float = COLUMN_IN
) -> tuple[Figure, Axes]:
    figure, (axes,) = new_panels(1, 1, height_in, width_in)
    axes.set(xlabel=x_label, ylabel=y_label)
    return figure, axes


def new_panels(
    count: int, columns: int, height_in: float = 2.0, width_in: float = PAGE_IN, share: bool = True
) -> tuple[Figure, list[Axes]]:
    """A grid of `count` axes, with `height_in` for each row, and on one scale if they `share`."""
    rows = math.ceil(count / columns)
    figure = Figure((width_in, height_in * rows), layout="constrained")
    FigureCanvasAgg(figure)
    panels: list[Axes] = []
    for place in range(count):
        first = panels[0] if share and panels else None
        panels.append(figure.add_subplot(rows, columns, place + 1, sharex=first, sharey=first))
    return figure, panels


def wrapped(name: str, width: int = 28) -> str:
    """Break a long name into lines, at its colons and commas where it has them."""
    lines = textwrap.wrap(name.replace(":", ": ").replace(",", ", "), width, break_on_hyphens=False)
    return "\n".join(lines).replace(": ", ":").replace(", ", ",") if len(name) > width else name


def add_legend(figure: Figure, entries: dict[str, Look] | dict[str, Any]) -> None:
    """Put a legend of looks or artists under the axes, and enlarge the figure to hold it.

    A figure with more series than a column can show legibly becomes as wide as the page.
    """
    width_in, height_in = figure.get_size_inches()
    if len(entries) > _MOST_IN_A_COLUMN and width_in < PAGE_IN:
        width_in, height_in = PAGE_IN, 1.3 * height_in
    labels = [wrapped(name, 50) for name in entries]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    fitting = max(1, int(width_in / (0.5 + _LETTER_IN * longest)))
    columns = math.ceil(len(labels) / math.ceil(len(labels) / fitting))
    handles = [Line2D([], [], **e.line) if isinstance(e, Look) else e for e in entries.values()]
    legend = figure.legend(handles, labels, loc="outside lower center", ncols=columns)
    figure.set_size_inches(width_in, height_in + legend.get_window_extent().height / figure.dpi)


def draw_band(
    axes: Axes,
    x: ArrayLike,
    estimates: Sequence[Estimate],
    look: Look,
    scale: float = 1,
    limits: tuple[float, float] = (-np.inf, np.inf),
    place: tuple[int, int] = (0, 1),
) -> None:
    """Draw the means as a line and their intervals as a band, cut to the possible `limits`.

    `place` is this curve's rank, and the number of curves on the axes. With more than `MOST_BANDS`,
    intervals are bars: side by side, or on a long curve at points that the others leave free.
    """
    mean, low, high = _scaled(estimates, scale, limits)
    x, (rank, curves) = np.asarray(x, float), place
    every = 1 if len(mean) <= _MOST_MARKERS else max(len(mean) // 6, min(curves, len(mean) // 2))
    first = (rank if curves > 1 else _MARKERS.find(look.marker)) % every
    marked = slice(first, None, every)
    shift_pt = 0.0
    if curves <= MOST_BANDS:
        axes.fill_between(x, low, high, color=look.color, alpha=0.15, linewidth=0)
    elif every == 1:
        shift_pt = min(1.6, 10 / curves) * (rank - (curves - 1) / 2)
    beside = offset_copy(axes.transData, axes.get_figure(), shift_pt, units="points")  # type: ignore[arg-type]
    # A band has no width at a point whose neighbours have no interval.
    if every == 1 or curves > MOST_BANDS:
        ends = x[marked], low[marked], high[marked]
        axes.vlines(*ends, color=look.color, alpha=0.6, linewidth=0.7).set_transform(beside)
    if every == 1:
        _draw_seeds(axes, x, estimates, look, scale).set_transform(beside)
    (line,) = axes.plot(x, mean, markevery=(first, every), **look.line)
    line.set_transform(beside)


def _draw_seeds(
    axes: Axes,
    places: ArrayLike,
    estimates: Sequence[Estimate],
    look: Look,
    scale: float,
    horizontal: bool = False,
) -> Line2D:
    """A tick for each seed of a mean that has no interval, so that it does not look exact."""
    at = np.repeat(np.asarray(places, float), [len(found.values) for found in estimates])
    values = [scale * value for found in estimates for value in found.values]
    x, y, marker = (values, at, "|") if horizontal else (at, values, "_")
    return axes.plot(x, y, marker, color=look.color, markersize=8, markeredgewidth=0.7)[0]


def draw_points(
    axes: Axes,
    places: ArrayLike,
    estimates: Sequence[Estimate],
    look: Look,
    scale: float = 1,
    limits: tuple[float, float] = (-np.inf, np.inf),
    horizontal: bool = False,
) -> None:
    """Draw the means as markers and their intervals as bars, cut to the possible `limits`."""
    mean, low, high = _scaled(estimates, scale, limits)
    bars = axes.hlines if horizontal else axes.vlines
    bars(places, low, high, color=look.color, linewidth=1.2 if horizontal else 0.8)
    _draw_seeds(axes, places, estimates, look, scale, horizontal)
    x, y = (mean, places) if horizontal else (places, mean)
    marker, size = look.marker or "|", 5 if horizontal else 3.5
    axes.plot(x, y, linestyle="", color=look.color, marker=marker, markersize=size)


def draw_groups(
    axes: Axes,
    labels: Sequence[str],
    series: Mapping[str, Sequence[Estimate]],
    looks: Mapping[str, Look],
    scale: float = 1,
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> None:
    """Draw each series' points side by side over labels that have no scale."""
    places = np.arange(len(labels))
    for rank, (name, estimates) in enumerate(series.items()):
        shift = 0.75 * ((rank + 0.5) / len(series) - 0.5)
        draw_points(axes, places + shift, estimates, looks[name], scale, limits)
    names = [label if len(label) <= 20 else label[:9] + "…" + label[-10:] for label in labels]
    crowded = len(names) * (1 + max(map(len, names))) > 40
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, names, **(slant if crowded else {}))
    axes.set_xlim(-0.5, len(labels) - 0.5)
    axes.grid(False, axis="x")
    for place in places[1::2]:
        axes.axvspan(place - 0.5, place + 0.5, color="black", alpha=0.035, linewidth=0)


def _scaled(estimates: Sequence[Estimate], scale: float, limits: tuple[float, float]) -> np.ndarray:
    """Shape (3, estimates): the means, and the intervals' lower and upper ends."""
    return np.clip(scale * np.array([(e.mean, e.low, e.high) for e in estimates]).T, *limits)


def render(figure: Figure, *formats: str, dpi: int = 300) -> list[bytes]:
    """The figure in each format, such as `png` or `pdf`. Equal figures give equal bytes."""
    if engine := figure.get_layout_engine():
        # Laid out once, instead of by a trial drawing for each format.
        engine.execute(figure)
        figure.set_layout_engine(None)
    files = []
    for suffix in formats:
        buffer = io.BytesIO()
        figure.savefig(
            buffer,
            format=suffix,
            dpi=dpi,
            metadata={"CreationDate": None} if suffix == "pdf" else {"Software": "hetlab"},
        )
        files.append(buffer.getvalue())
    return files
