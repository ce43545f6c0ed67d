"""An empty 16:9 deck with two layouts, a cover and a titled slide. Lengths are in points."""

import re
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Pt

from kpi.report.palette import OFFICE_FONTS

LEFT, TOP, WIDTH, BOTTOM = 56, 96, 848, 496
TITLE_SIZE = 22


def blank_deck(title: str) -> Any:
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    properties = deck.core_properties
    properties.title, properties.author, properties.comments, properties.last_modified_by = title[:255], "kpi", "", ""
    for layout in list(deck.slide_layouts):
        if layout.name not in ("Title Slide", "Title Only"):
            deck.slide_layouts.remove(layout)
    cover, titled = deck.slide_layouts
    _place(cover.placeholders[0], 104, 170, MSO_ANCHOR.TOP)
    _place(cover.placeholders[1], 36, 56, MSO_ANCHOR.BOTTOM)
    _place(titled.placeholders[0], 30, 54, MSO_ANCHOR.MIDDLE)
    for centred in cover._element.xpath(".//a:lvl1pPr[@algn='ctr']"):
        centred.set("algn", "l")
    heading = deck.slide_master._element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")[0]
    heading.set("algn", "l")
    heading[-1].set("b", "1")
    heading[-1].set("sz", str(TITLE_SIZE * 100))

    # python-pptx keeps the theme as bytes. Its Japanese font is one that current systems no longer favour.
    theme = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme._blob = re.sub(
        rb'(<a:ea|script="Jpan") typeface="[^"]*"', rb'\1 typeface="%s"' % OFFICE_FONTS[1].encode(), theme.blob
    )
    return deck


def _place(placeholder: Any, top: int, height: int, anchor: MSO_ANCHOR) -> None:
    placeholder.left, placeholder.top, placeholder.width, placeholder.height = map(Pt, (LEFT, top, WIDTH, height))
    placeholder.text_frame.margin_left = placeholder.text_frame.margin_right = 0
    placeholder.text_frame.vertical_anchor = anchor
