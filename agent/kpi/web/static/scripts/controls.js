// Small parts that several pages share.

import { announce, debounced, fill, h, lightlyMarked } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./text.js";

const MOST_UNSEARCHED = 8;
let groups = 0;

/** A button that shows that it is at work until `action` ends, and shows the error if there is one. */
export function button(classes, content, action, attributes = {}) {
  const element = h(`button${classes}`, { type: "button", ...attributes }, content);
  element.addEventListener("click", async () => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    try {
      await action(element);
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

export function iconButton(name, label, action) {
  return button(".icon-button", icon(name), action, { title: label, "aria-label": label });
}

export function copyButton(text) {
  return iconButton("copy", say("copy"), async () => {
    await navigator.clipboard.writeText(text);
    toast(say("copied"));
  });
}

/** Radio buttons in a row. `choices` are pairs of a value and its label, with an optional hint. */
export function segmented(label, choices, chosen, choose) {
  const name = `group${++groups}`;
  const options = choices.map(([value, text, hint]) =>
    h("label", { title: hint }, h("input", { type: "radio", name, value, checked: value === chosen }), h("span", text)),
  );
  return h(".segmented", { role: "radiogroup", "aria-label": label, onchange: (event) => choose(event.target.value) }, options);
}

export function select(attributes, choices, chosen) {
  return h("select", attributes, choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
}

export function areaChoices(project) {
  return [["", say("all_areas")], ...project.areas.map((area) => [area.name, area.label])];
}

/** The area that home shows, and that a new question is about unless it names another. */
export function chosenArea(project) {
  return project.areas.find((each) => each.name === localStorage.area);
}

export function areaSelect(project, changed) {
  const onchange = ({ target }) => {
    localStorage.area = target.value;
    changed?.();
  };
  return select({ "aria-label": say("area"), onchange }, areaChoices(project), chosenArea(project)?.name);
}

export function searchBox(label, value, oninput) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, maxlength: 500, value });
  input.addEventListener("input", () => oninput(input.value));
  return h("label.search", icon("search"), input);
}

export function problem(message, retry) {
  return h(".problem", { role: "alert" }, icon("alert"), h("p", lightlyMarked(message)), retry && button(".button", say("retry"), retry));
}

export function waiting(text = say("loading")) {
  return h("p.waiting", h("span.spinner"), h("span", text));
}

/** Fill `element` with what `draw` gives, or with the error. Of several at once, only the latest counts. */
export async function load(element, draw, placeholder) {
  const mine = (element.loading = Symbol());
  if (placeholder) fill(element, placeholder);
  element.ariaBusy = "true";
  const content = await draw().catch((error) => problem(error.message, () => load(element, draw, placeholder)));
  if (element.loading !== mine) return;
  element.ariaBusy = null;
  fill(element, content);
}

export function toast(text, tone, link) {
  document.querySelector(".toast")?.remove();
  const element = h(".toast", { class: tone, onclick: () => element.remove() }, text, link && " ", link);
  document.body.append(element);
  announce(text);
  setTimeout(() => element.remove(), (link ? 7000 : 2500) + text.length * 60);
}

/** A form in a dialog. It closes once `submit` has taken its values, and stays open on an error. */
export function dialog({ title, content, action, danger, submit }) {
  const fault = h("div");
  const confirm = h("button.button", { class: danger ? "danger" : "primary" }, action);
  const cancel = button(".button", say("cancel"), () => element.close());
  const form = h("form", h("h2", { id: "dialog-title" }, title), content, fault, h(".actions", cancel, confirm));
  const element = h("dialog", { "aria-labelledby": "dialog-title", onclose: () => element.remove() }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      element.close();
    } catch (error) {
      fill(fault, problem(error.message));
    } finally {
      confirm.disabled = false;
    }
  });
  document.body.append(element);
  element.showModal();
}

/** A list in a dialog, where a click chooses. `options` gives all of them, or `search` those that match a text. */
export function chooser({ title, options, search }) {
  const list = h(".options", waiting());
  const folded = (text) => text.normalize("NFKC").toLowerCase();
  const matching = search ?? (async (text) => (await options()).filter((each) => folded(each.label).includes(folded(text))));
  const option = ({ label, hint, current, choose }) => {
    const chosen = async () => {
      element.close();
      await choose();
    };
    return button("", [h("span", label), hint && h("small", hint), current && icon("check")], chosen, { "aria-current": current && "true" });
  };
  const box = searchBox(say("chips.search"), "", () => soon());
  const show = () =>
    load(list, async () => {
      const text = box.lastChild.value.trim();
      const found = await matching(text);
      box.hidden = !search && !text && found.length <= MOST_UNSEARCHED;
      return found.length ? found.map(option) : h("p.empty", say("catalog.none"));
    });
  const soon = debounced(show);
  const onkeydown = async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    await show();
    list.querySelector("button")?.click();
  };
  box.addEventListener("keydown", onkeydown);
  box.hidden = !search;
  const heading = h("header", h("h2", { id: "chooser-title" }, title), iconButton("close", say("close"), () => element.close()));
  const element = h("dialog.chooser", { "aria-labelledby": "chooser-title", onclose: () => element.remove() }, heading, box, list);
  box.lastChild.autofocus = matchMedia("(hover: hover)").matches;
  document.body.append(element);
  element.showModal();
  show();
}

export function field(label, control) {
  return h("label.field", h("span", label), control);
}
