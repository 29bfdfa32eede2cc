"""Draws each engine's speed on each model, as a multiple of the fastest peer's, in SVG."""

import math
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from report import Result, mean_ratio, threads_label

COLOURS = {
    "forge": "#d9480f",
    "LiteRT": "#1c64a8",
    "ONNX Runtime": "#74b3e0",
    "OpenVINO": "#2b8a3e",
    "ncnn": "#8ce99a",
    "TensorFlow": "#adb5bd",
}
INK, GRID = "#212529", "#dee2e6"
NAMES_WIDTH, PANEL_WIDTH, PANEL_GAP = 115, 300, 45
TOP, BOTTOM = 68, 50
BAR_HEIGHT, ROW_HEIGHT = 8, 60


def add(svg: Element, tag: str, text: str | None = None, **attributes: str | float) -> None:
    spelled = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{value:.5g}"
        for name, value in attributes.items()
    }
    ElementTree.SubElement(svg, tag, spelled).text = text


def draw_legend(svg: Element) -> None:
    x = NAMES_WIDTH
    for engine, colour in COLOURS.items():
        add(svg, "rect", x=x, y=12, width=12, height=12, fill=colour)
        add(svg, "text", engine, x=x + 17, y=23)
        x += 42 + 8 * len(engine)


def draw_bars(svg: Element, result: Result, left: float, top: float, unit: float) -> None:
    own = result.best("forge")
    if not own or not result.ratio:
        return
    for place, (engine, colour) in enumerate(COLOURS.items()):
        if best := result.best(engine):
            width = unit * result.ratio * own.milliseconds / best.milliseconds
            y = top + place * BAR_HEIGHT
            add(svg, "rect", x=left, y=y, width=width, height=BAR_HEIGHT - 1, fill=colour)
    label_x = left + unit * max(result.ratio, 1) + 4
    add(svg, "text", f"{result.ratio:.2f}x", x=label_x, y=top + 8, font_size=11)


def draw_panel(svg: Element, results: list[Result], left: float, ticks: int, step: float) -> None:
    unit = PANEL_WIDTH / (ticks * step)
    bottom = TOP + ROW_HEIGHT * len(results)
    title = f"{threads_label(results[0].threads)}: geometric mean {mean_ratio(results) or 0:.2f}x"
    add(svg, "text", title, x=left, y=TOP - 16, font_weight="bold")
    for value in (tick * step for tick in range(ticks + 1)):
        x = left + unit * value
        add(svg, "line", x1=x, x2=x, y1=TOP - 6, y2=bottom - 6, stroke=INK if value == 1 else GRID)
        add(svg, "text", f"{value:g}x", x=x, y=bottom + 10, text_anchor="middle", font_size=11)
    for row, result in enumerate(results):
        draw_bars(svg, result, left, TOP + row * ROW_HEIGHT, unit)


def speed_chart(panels: list[list[Result]]) -> str:
    """Each panel has the same models, on one number of threads."""
    width = NAMES_WIDTH + len(panels) * (PANEL_WIDTH + PANEL_GAP)
    height = TOP + ROW_HEIGHT * len(panels[0]) + BOTTOM
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", fill=INK)
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    svg.attrib |= {"font-family": "sans-serif", "font-size": "13"}
    add(svg, "rect", width=width, height=height, fill="white")
    draw_legend(svg)
    for row, result in enumerate(panels[0]):
        y = TOP + row * ROW_HEIGHT + 28
        add(svg, "text", result.model, x=NAMES_WIDTH - 8, y=y, text_anchor="end")

    longest = max(1, *(result.ratio or 0 for results in panels for result in results))
    step = 0.5 if longest <= 4 else 1
    for column, results in enumerate(panels):
        left = NAMES_WIDTH + column * (PANEL_WIDTH + PANEL_GAP)
        draw_panel(svg, results, left, math.ceil(longest / step), step)
    caption = "Speed, as a multiple of the fastest peer's on that model. Longer is faster."
    add(svg, "text", caption, x=NAMES_WIDTH, y=height - 14)
    ElementTree.indent(svg, "")
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
