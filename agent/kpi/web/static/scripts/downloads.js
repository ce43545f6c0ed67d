// A button that offers a file in several formats.

import { download } from "./api.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./text.js";

/** `choices` are pairs of a format and its address. With only one, the button saves it at once. */
export function downloadMenu(choices) {
  const words = [icon("download"), h("span", say("download"))];
  if (choices.length === 1) return button(".button", words, () => download(choices[0][1]));
  const save = (url) => async () => {
    await download(url);
    menu.hidePopover();
  };
  const items = choices.map(([format, url]) => button("", [say(`formats.${format}`) ?? format, h("small", `.${format.split("_")[0]}`)], save(url)));
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    items.at((items.indexOf(event.target) + step) % items.length).focus();
  };
  const menu = h(".menu", { popover: true, onkeydown, ontoggle: ({ newState }) => newState === "open" && items[0].focus() }, items);
  const opens = h("button.button", { type: "button" }, words);
  opens.popoverTargetElement = menu;
  opens.addEventListener("click", () => {
    const { left, top, bottom } = opens.getBoundingClientRect();
    const isLow = bottom > innerHeight / 2;
    menu.style.inset = `${isLow ? "auto" : `${bottom + 6}px`} auto ${isLow ? `${innerHeight - top + 6}px` : "auto"} ${Math.min(left, innerWidth - 212)}px`;
  });
  return [opens, menu];
}
