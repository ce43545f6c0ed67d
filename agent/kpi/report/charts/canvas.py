"""SVG elements. Each has its colour on white, and a class by which a page can give it another."""

from collections.abc import Sequence
from html import escape

from kpi.report.palette import COLOURS
from kpi.report.typography import ems, shortened

WIDTH, PHONE_WIDTH = 760, 360
FONT_SIZE = 12


class Canvas:
    """`hover` draws tooltips for a page's style sheet to reveal. Without it they are left to the viewer."""

    def __init__(self, width: int, hover: bool) -> None:
        self.width, self.narrow = width, width < WIDTH
        self.elements: list[str] = []
        self.tooltips: list[str] = []
        self._hover = hover

    def rect(self, x: float, y: float, width: float, height: float, fill: str, **more: object) -> None:
        self.elements.append(element("rect", fill=fill, x=x, y=y, width=width, height=height, **more))

    def line(self, points: Sequence[tuple[float, float]], stroke: str, **more: object) -> None:
        self.elements.append(element("polyline", fill="none", stroke=stroke, points=_points(points), **more))

    def polygon(self, points: Sequence[tuple[float, float]], fill: str, **more: object) -> None:
        self.elements.append(element("polygon", fill=fill, points=_points(points), **more))

    def dot(self, x: float, y: float, radius: float, fill: str, **more: object) -> None:
        self.elements.append(element("circle", fill=fill, cx=x, cy=y, r=radius, **more))

    def text(self, x: float, y: float, text: str, fill: str = "muted", anchor: str = "start", **more: object) -> None:
        """`y` is the middle of the line."""
        self.elements.append(element("text", escape(text), fill=fill, x=x, y=y + 4, text_anchor=anchor, **more))

    def tooltip(self, x: float, y: float, width: float, height: float, lines: Sequence[str]) -> None:
        """Show `lines` while the pointer is within the box."""
        box = {"x": x, "y": y, "width": width, "height": height, "opacity": 0}
        if not self._hover:
            self.tooltips.append(element("rect", element("title", escape("\n".join(lines))), **box))
            return
        lines = [shortened(line, min(40, (self.width - 20) / FONT_SIZE)) for line in lines]
        wide, tall = max(map(ems, lines)) * FONT_SIZE + 20, len(lines) * 17 + 12
        if width > self.width / 2:
            left, top = self.width - wide, max(0, y - tall)
        else:
            left, top = x + width + 6 if x + width + 6 + wide < self.width else max(0, x - wide - 6), min(y, 40)
        tip = Canvas(self.width, hover=True)
        tip.rect(left, top, wide, tall, "ink", rx=5)
        for row, line in enumerate(lines):
            tip.text(left + 10, top + 15 + row * 17, line, "paper", font_weight=None if row else 600)
        shown = f'<g class="tip" display="none">{"".join(tip.elements)}</g>'
        self.tooltips.append(f'<g class="target">{element("rect", **box)}{shown}</g>')

    def legend(self, top: float, entries: Sequence[tuple[str, str, str]]) -> float:
        """A row or more of (name, colour, `line`, `dashed` or `box`). Returns where it ends."""
        x = 0.0
        for name, colour, shape in entries:
            name = shortened(name, 26)
            width = ems(name) * FONT_SIZE + 38
            if x and x + width > self.width:
                x, top = 0, top + 20
            if shape == "box":
                self.rect(x, top + 5, 16, 10, colour, rx=2)
            else:
                dashes = "4 3" if shape == "dashed" else None
                self.line([(x, top + 10), (x + 16, top + 10)], colour, stroke_width=2, stroke_dasharray=dashes)
            self.text(x + 22, top + 10, name)
            x += width
        return top + 26


def element(tag: str, content: str = "", /, **attributes: object) -> str:
    """`fill` and `stroke` name colours of the palette. `content` is markup."""
    painted = {key: str(attributes[key]) for key in ("fill", "stroke") if attributes.get(key) in COLOURS}
    attributes |= {key: COLOURS[name] for key, name in painted.items()}
    attributes["class"] = " ".join(f"{key}-{name}" for key, name in painted.items()) or None
    written = "".join(
        f' {key.replace("_", "-")}="{round(value, 2) if isinstance(value, float) else escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>"


def _points(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
