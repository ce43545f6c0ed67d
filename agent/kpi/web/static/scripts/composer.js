// The box that a question is typed in, with its switches and the list of slash commands.

import { button, segmented, select, toast } from "./controls.js";
import { fill, h, svg } from "./dom.js";
import { icon } from "./icons.js";
import { language, say } from "./text.js";

/** The switches. Two are stored, so that a reload can't skip a plan or send to Claude what was to be kept from it. */
export const options = { deep: false, plan: localStorage.plan === "true", engine: localStorage.engine === "builtin" ? "builtin" : null };

export class Composer {
  #commands;
  #matches = [];
  #chosen = 0;
  #state = "idle";
  #sending = false;

  /** `draft` names where unsent text is kept over a reload. `send` is given the text, and may refuse it. */
  constructor({ project, draft, send, stop }) {
    Object.assign(this, { project, draft: `draft:${draft}`, send });
    this.#commands = Object.entries(project.commands[language]);
    this.input = h("textarea", { rows: 1, "aria-label": say("composer.label"), "aria-controls": "commands", "aria-autocomplete": "list" });
    this.input.value = sessionStorage[this.draft] ?? "";
    this.input.addEventListener("input", () => this.#changed());
    this.input.addEventListener("keydown", (event) => this.#pressed(event));
    this.list = h(".commands", { id: "commands", role: "listbox", hidden: true, "aria-label": say("composer.commands") });
    this.meter = button(".meter", null, () => this.send("/context"), { hidden: true });
    this.sends = h("button.round", { "aria-label": say("composer.send"), title: say("composer.send") }, icon("send"));
    this.stops = button(".round", icon("stop"), stop, { "aria-label": say("composer.stop"), title: say("composer.stop") });
    const modes = ["standard", "deep"].map((name) => [name, say(`composer.${name}`), say(`composer.${name}_hint`)]);
    const plan = h("input", { type: "checkbox", checked: options.plan, onchange: () => (localStorage.plan = options.plan = plan.checked) });
    const engines = [["", "Claude"], ["builtin", say("composer.builtin")]];
    const chooseEngine = (event) => (localStorage.engine = options.engine = event.target.value || null);
    this.element = h(
      "form.composer",
      { onsubmit: (event) => this.#submit(event) },
      this.list,
      this.input,
      h(
        ".switches",
        segmented(say("composer.mode"), modes, options.deep ? "deep" : "standard", (mode) => (options.deep = mode === "deep")),
        h("label.toggle", { title: say("composer.plan_hint") }, plan, say("composer.plan")),
        project.engine === "claude" && select({ "aria-label": say("composer.engine"), title: project.model, onchange: chooseEngine }, engines, options.engine),
      ),
      h(".sending", this.meter, this.stops, this.sends),
    );
    this.setState("idle");
    requestAnimationFrame(() => this.#changed());
  }

  /** `idle`, `running`, or waiting on a `plan` or a `question`, which what is typed then answers. */
  setState(state) {
    this.#state = state;
    this.input.placeholder = say(`composer.placeholder.${state === "idle" && this.meter.firstChild ? "follow_up" : state}`);
    this.meter.disabled = state !== "idle";
    if (state === "idle" && document.activeElement === this.stops) this.input.focus();
    this.stops.hidden = state === "idle";
    this.sends.hidden = state === "running";
  }

  setDeep(deep) {
    options.deep = deep;
    this.element.querySelector(`[value=${deep ? "deep" : "standard"}]`).checked = true;
  }

  setContext({ tokens, limit }) {
    const percent = Math.min(100, Math.ceil((100 * tokens) / limit));
    const ring = (classes, length) => svg(`circle${classes}`, { cx: 9, cy: 9, r: 7, pathLength: 100, "stroke-dasharray": `${length} 100` });
    fill(this.meter, svg("svg", { viewBox: "0 0 18 18", "aria-hidden": "true" }, ring("", 100), ring(".used", percent)), h("span", `${percent}%`));
    this.meter.title = this.meter.ariaLabel = say("composer.context", { tokens, limit });
    this.meter.classList.toggle("warning", percent >= 80);
    // Only Claude has a context to fill.
    this.meter.hidden = !tokens && this.project.engine !== "claude";
  }

  async #submit(event) {
    event.preventDefault();
    const text = this.input.value.trim();
    if (!text || this.#sending || this.#state === "running") return;
    this.#sending = true;
    try {
      await this.send(text);
      if (this.input.value.trim() === text) this.#type("");
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      this.#sending = false;
    }
  }

  #type(text) {
    this.input.value = text;
    this.#changed();
  }

  #changed() {
    const { input } = this;
    const typed = input.value.normalize("NFKC").toLowerCase();
    sessionStorage[this.draft] = input.value;
    input.style.height = "auto";
    input.style.height = `${input.scrollHeight}px`;
    this.sends.disabled = !typed.trim();
    this.#offer(typed && this.#state === "idle" ? this.#commands.filter(([name]) => name.startsWith(typed)) : [], 0);
  }

  #offer(matches, chosen) {
    this.#matches = matches;
    this.#chosen = chosen;
    const option = ([name, help], at) => {
      const onmousedown = (event) => (event.preventDefault(), this.#type(`${name} `));
      return h("div", { id: `command${at}`, role: "option", "aria-selected": `${at === chosen}`, onmousedown }, h("code", name), h("span", help));
    };
    fill(this.list, matches.map(option)).hidden = !matches.length;
    if (matches.length) this.input.setAttribute("aria-activedescendant", `command${chosen}`);
    else this.input.removeAttribute("aria-activedescendant");
  }

  #pressed(event) {
    // Enter also settles a Japanese conversion. Safari reports that only through the key code.
    if (event.isComposing || event.keyCode === 229 || event.shiftKey) return;
    const count = this.#matches.length;
    const command = this.#matches[this.#chosen]?.[0];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (count && step) this.#offer(this.#matches, (this.#chosen + step + count) % count);
    else if (count && event.key === "Escape") this.#offer([], 0);
    else if (count && (event.key === "Tab" || (event.key === "Enter" && command !== this.input.value))) this.#type(`${command} `);
    else if (event.key === "Enter") this.element.requestSubmit();
    else return;
    event.preventDefault();
  }
}
