"""The one visual style. Its colours suit light and dark backgrounds, and readers with a colour deficiency."""

from __future__ import annotations  # or the hints would load `go.Figure`, which is slow

import html
import math
from collections.abc import Iterable
from itertools import cycle, product
from typing import Any

import plotly.graph_objects as go

from fda_core._base.arrays import Band
from fda_core._base.display import number, with_unit_in_brackets
from fda_core.preprocessing import Absorbance, Chain, Crop, ExcludeBands
from fda_core.spectra.quantity import Quantity

# After Okabe and Ito, and Paul Tol.
BLUE = "#1f83c4"
ORANGE = "#e69f00"
GREEN = "#009e73"
VERMILION = "#d55e00"
SKY = "#56b4e9"
PINK = "#cc79a7"
OLIVE = "#999933"
VIOLET = "#8866cc"
WINE = "#b8456b"
BROWN = "#a6761d"
GREY = "#8a8f98"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, OLIVE, VIOLET)
# Viridis without its darkest and lightest ends, which vanish on one background or the other.
SEQUENTIAL = ("#5b4aa8", "#3f68a8", "#2c849a", "#21a088", "#45b86f", "#8cc94a", "#dcc52a")
METHOD_COLORS = {
    "pcr": OLIVE,
    "plsr": GREY,
    "plsda": GREY,
    "ridge": VIOLET,
    "spline-mi-linear": SKY,
    "spline-mi-rbfn": BLUE,
    "gaussian-lssvm": PINK,
    "gaussian-delta-lssvm": VERMILION,
    "bands": ORANGE,
    "auto": GREEN,
    "filters": WINE,
    "ipls": BROWN,
}
AXIS_TITLES = {"nm": "Wavelength (nm)", "cm-1": "Wavenumber (cm⁻¹)", None: "Wavelength or channel"}
MOST_DECIMALS = 7
_AXIS = {"automargin": True, "zeroline": False, "gridcolor": "rgba(138,143,152,0.2)", "exponentformat": "power"}
_TEMPLATE = {"layout": {"colorway": PALETTE, "xaxis": _AXIS, "yaxis": _AXIS}}
DASHES = ("solid", "dash", "dot", "dashdot")


def method_color(name: str) -> str:
    """Return the colour that a method has in every plot. "plsr (2)" has that of "plsr"."""
    return METHOD_COLORS.get(name.split(" (")[0], BLUE)


def translucent(color: str, opacity: float) -> str:
    """A colour such as "#1f83c4", with an opacity from 0 to 1."""
    red, green, blue = bytes.fromhex(color.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def label(text: object) -> str:
    """A user's text for a title, legend or hover label, where Plotly would otherwise read tags."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def r_squared(value: float) -> str:
    """Three decimals, or as many more as keep a good fit from reading as a perfect one."""
    if not 0 < value < 1:
        return number(value)
    decimals = min(max(3, math.ceil(-math.log10(1 - value)) + 1), MOST_DECIMALS)
    return f"{min(value, 1 - 10**-decimals):.{decimals}f}"


def unit_text(unit: str | None) -> str:
    """The unit of the axis as it is printed, or nothing where it is not known."""
    if unit == "cm-1":
        return "cm⁻¹"
    return unit or ""


def band_text(band: Band, unit: str | None) -> str:
    ends = dict.fromkeys(f"{end:.5g}" for end in band)  # a band of one point has one
    return f"{' to '.join(ends)} {unit_text(unit)}".rstrip()


def axis(title: str, **settings: Any) -> dict[str, Any]:
    """An axis whose title may hold a user's text."""
    return {"title": {"text": label(title)}, **settings}


def spectral_axis(unit: str | None, **settings: Any) -> dict[str, Any]:
    """The horizontal axis of a spectrum. Wavenumbers descend, as is customary."""
    direction = {"autorange": "reversed"} if unit == "cm-1" else {}
    return axis(AXIS_TITLES.get(unit, str(unit)), exponentformat="none", **direction, **settings)


def new_plot(traces: Iterable[Any] = (), *, height: int = 320, **layout: Any) -> go.Figure:
    """A plot in the house style, from traces and layout settings as Plotly takes them."""
    base = {
        "template": _TEMPLATE,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hovermode": "closest",
    }
    return go.Figure(list(traces), base | layout)


def line(x: Any, y: Any, name: str = "", color: str = BLUE, width: float = 2, **settings: Any) -> dict[str, Any]:
    """A line trace. It is in the legend if it has a name."""
    stroke = {"color": color, "width": width, "dash": settings.pop("dash", "solid")}
    trace = {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": stroke}
    return trace | {"name": label(name), "showlegend": bool(name)} | settings


def points(x: Any, y: Any, name: str = "", color: Any = BLUE, size: float = 7, **settings: Any) -> dict[str, Any]:
    """A trace of markers. It is in the legend if it has a name."""
    marker = {"color": color, "size": size} | settings.pop("marker", {})
    trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker}
    return trace | {"name": label(name), "showlegend": bool(name)} | settings


def color_scale(title: object, low: float, high: float, unit: str = "") -> dict[str, Any]:
    """The marker settings that colour by a number, with a bar whose title may hold a user's text."""
    text = label(with_unit_in_brackets(str(title)[:24], unit))
    bar = {"title": {"text": text, "side": "right"}, "thickness": 10, "outlinewidth": 0}
    return {"colorscale": SEQUENTIAL, "cmin": low, "cmax": high, "colorbar": bar}


def rule(*, x: float | None = None, y: float | None = None, color: str = GREY, yref: str = "y") -> dict[str, Any]:
    """A dashed shape right across the plot, at `x` or at `y`."""
    shape: dict[str, Any] = {"type": "line", "line": {"color": color, "width": 1, "dash": "dash"}}
    if x is None:
        return shape | {"xref": "paper", "x0": 0, "x1": 1, "yref": yref, "y0": y, "y1": y}
    return shape | {"yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}


def shaded(bands: Iterable[Band], name: str, color: str, opacity: float = 0.2) -> list[dict[str, Any]]:
    """Shapes that shade these ranges, under one legend entry."""
    fill = translucent(color, opacity)
    common = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "name": name, "legendgroup": name}
    common |= {"fillcolor": fill, "line": {"width": 1, "color": fill}}
    return [common | {"x0": low, "x1": high, "showlegend": index == 0} for index, (low, high) in enumerate(bands)]


def with_note(plot: go.Figure, note: str) -> go.Figure:
    """Attach a sentence, such as what was thinned, for whoever shows the plot to print beneath it."""
    plot.layout.meta = {"note": note} if note else None
    return plot


def note_of(plot: go.Figure) -> str:
    """The sentence that `with_note` attached, if any."""
    meta = plot.layout.meta
    return str(meta.get("note", "")) if isinstance(meta, dict) else ""


def signal_title(quantity: Quantity | None, chain: Chain | None = None) -> str:
    """What the values are: as measured, or after a fitted chain."""
    is_treated = False
    for step in chain.steps_ if chain else ():
        if isinstance(step, Absorbance):
            quantity = Quantity.ABSORBANCE
        elif not isinstance(step, Crop | ExcludeBands):
            is_treated = True
    title = quantity.label if quantity else "Signal"
    return f"{title}, treated" if is_treated else title


def bands_text(bands: Iterable[Band], unit: str | None) -> str:
    return ", ".join(band_text(band, unit) for band in bands)


def class_looks(count: int) -> list[dict[str, Any]]:
    """A colour and a dash for each class, the same in every plot."""
    looks = cycle(product(DASHES, PALETTE))
    return [{"color": color, "dash": dash} for _, (dash, color) in zip(range(count), looks, strict=False)]
