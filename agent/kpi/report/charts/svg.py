"""A chart as an SVG picture, which has no script and loads nothing."""

from kpi.report.charts.canvas import FONT_SIZE, WIDTH, Canvas, element
from kpi.report.charts.chart import Chart, Mark
from kpi.report.charts.pie import draw_pie
from kpi.report.charts.sideways import draw_sideways, draw_waterfall
from kpi.report.charts.upright import draw_upright
from kpi.report.typography import ems, shortened

_DRAW = {"waterfall": draw_waterfall, "horizontal_bar": draw_sideways, "pie": draw_pie}
_GUTTER = 32
_FONTS = "system-ui, 'Segoe UI', 'Hiragino Sans', 'Yu Gothic UI', 'Noto Sans CJK JP', sans-serif"


def chart_svg(chart: Chart, *, in_page: bool = False, margin: int = 16, width: int = WIDTH) -> str:
    """The picture on white. One `in_page` takes its font, background and tooltips from the report's style sheet."""
    canvas, panels = Canvas(width, hover=in_page), chart.panels()
    bottom = 0.0
    if chart.title:
        canvas.text(0, 10, shortened(chart.title, width / 15), "ink", font_size=14, font_weight=600)
        bottom = 28
    if chart.pair and not canvas.narrow:
        bottom, panels = _side_by_side(canvas, panels, bottom, hover=in_page), []
    for panel in panels:
        if len(panels) > 1:
            canvas.text(0, bottom + 12, shortened(panel.title, width / 13), "ink", font_weight=600)
            bottom += 26
        bottom = _DRAW.get(panel.kind, draw_upright)(canvas, panel, bottom)
    for mark in (each for each in chart.marks if each.text):
        bottom = _explain_flag(canvas, mark, bottom)
    margin = 0 if in_page else margin
    width, height = width + 2 * margin, round(bottom) + 2 * margin
    paper = "" if in_page else element("rect", fill="paper", x=-margin, y=-margin, width=width, height=height)
    return element(
        "svg",
        "".join([paper, *canvas.elements, *canvas.tooltips]),
        xmlns=None if in_page else "http://www.w3.org/2000/svg",
        viewBox=f"{-margin} {-margin} {width} {height}",
        width=width,
        height=height,
        role="img",
        aria_label=describe(chart),
        font_family=None if in_page else _FONTS,
        font_size=FONT_SIZE,
    )


def _explain_flag(canvas: Canvas, mark: Mark, top: float) -> float:
    """A line of the key under the chart."""
    width = max(18, ems(mark.label) * 11 + 6)
    canvas.rect(0, top + 4, width, 18, "warning", rx=9)
    canvas.text(width / 2, top + 13, mark.label, "paper", "middle", font_size=11, font_weight=600)
    canvas.text(width + 8, top + 13, shortened(mark.text, (canvas.width - width - 8) / FONT_SIZE))
    return top + 24


def _side_by_side(canvas: Canvas, panels: list[Chart], top: float, *, hover: bool) -> float:
    step, bottoms = (canvas.width + _GUTTER) // len(panels), []
    for place, panel in enumerate(panels):
        half, shift = Canvas(step - _GUTTER, hover), f"translate({place * step})"
        half.text(0, top + 12, shortened(panel.title, half.width / 13), "ink", font_weight=600)
        bottoms.append(_DRAW.get(panel.kind, draw_upright)(half, panel, top + 26))
        canvas.elements.append(element("g", "".join(half.elements), transform=shift))
        canvas.tooltips.append(element("g", "".join(half.tooltips), transform=shift))
    return max(bottoms)


def describe(chart: Chart) -> str:
    """What a screen reader says in the picture's place."""
    return chart.title or ", ".join(series.name for series in chart.series)
