// The side panel, which covers the page on a narrow screen.

import { iconButton, load, waiting } from "./controls.js";
import { fill, h } from "./dom.js";
import { say } from "./text.js";

const covers = matchMedia("(max-width: 1099px)");
let opener;

export const panel = h("aside.panel", { hidden: true, tabindex: -1, "aria-labelledby": "panel-title" });

/** `source` is the control that asked for it, which is marked meanwhile and gets the focus back. */
export function openPanel(source, title, actions, draw) {
  opener?.classList.remove("opened");
  opener = source;
  opener.classList.add("opened");
  const body = h(".panel-body");
  fill(panel, h("header", h("h2", { id: "panel-title" }, title), actions, iconButton("close", say("close"), closePanel)), body);
  keepingInPlace(() => (panel.hidden = false));
  panel.focus();
  return load(body, draw, waiting());
}

export function closePanel() {
  if (panel.hidden) return;
  keepingInPlace(() => (panel.hidden = true));
  fill(panel);
  opener.classList.remove("opened");
  opener.focus({ preventScroll: true });
}

/** The conversation's width changes with the panel, which would carry off the line that was being read. */
function keepingInPlace(change) {
  const before = opener.getBoundingClientRect().top;
  change();
  shutOffCovered();
  opener.closest(".scroller")?.scrollBy(0, opener.getBoundingClientRect().top - before);
}

function shutOffCovered() {
  for (const each of document.querySelectorAll("main, .bar")) each.inert = !panel.hidden && covers.matches;
}
covers.addEventListener("change", shutOffCovered);
