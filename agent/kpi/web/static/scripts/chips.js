// A request as chips. Each opens its choices, and gives back the request with that one field changed.

import { get } from "./api.js";
import { button, chooser, dialog, field, load, searchBox, waiting } from "./controls.js";
import { debounced, h } from "./dom.js";
import { icon } from "./icons.js";
import { dayText, language as pageLanguage, say, spoken } from "./text.js";

// The analyses that have a reference or a split to choose.
const COMPARING = ["diagnosis", "values", "funnel"];
const SPLITTING = ["diagnosis", "values", "forecast", "funnel", "cohort"];
const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/** `chips` are the server's words for `request`. `run` is given the changed request, and may refuse it. */
export function requestChips(project, request, chips, run) {
  const editor = new Editor(project, request, run);
  const of = (...fields) => chips.filter((chip) => fields.includes(chip.field));
  const chip = (name, text, edit, remove) =>
    h(
      "span.part",
      { "data-field": name },
      button("", [name !== "detail" && h("small", say(`chips.${name}`)), h("span", text)], edit, { title: text, disabled: !edit }),
      remove && button(".remove", icon("close"), remove, { "aria-label": say("chips.remove", { name: text }) }),
    );
  const adding = (name, edit) => h("span.part.adds", { "data-field": name }, button("", [icon("plus"), say(`chips.${name}`)], edit));
  const [period] = of("period");
  const [reference] = of("reference");
  const isBare = reference?.name === "usual" && request.analysis === "values";
  const splits = SPLITTING.includes(request.analysis);
  const editFilter = ({ field: kind, name }) => ({ area: () => editor.area(), filter: () => editor.values(name) })[kind];
  return h(
    ".request",
    { role: "group", "aria-label": say("chips.label") },
    of("metric").map((each, _, all) => chip("metric", each.text, () => editor.metric(each.name), all.length > 1 && (() => editor.without(each)))),
    of("area", "filter", "where").map((each) => chip("filter", each.excluded ? say("chips.not", { name: each.text }) : each.text, editFilter(each), () => editor.without(each))),
    chip("period", period?.text ?? say("chips.latest"), () => editor.period()),
    reference && COMPARING.includes(request.analysis) && !isBare && chip("reference", reference.text || say(`chips.references.${reference.name}`), () => editor.reference()),
    of("split").map((each) => chip("split", each.text, splits && (() => editor.split(each.name)), splits && (() => editor.without(each)))),
    finerPoints(request).map(([text, unset]) => chip("detail", text, null, unset && (() => editor.change(unset)))),
    (request.metric || project.areas.length) && adding("filter", () => editor.filter()),
    isBare && adding("reference", () => editor.reference()),
    request.metric && splits && (!of("split").length || request.analysis === "values") && adding("split", () => editor.split()),
  );
}

/** What else shapes the answer, each with the change that takes it off. */
function finerPoints({ limit, share, per, weekdays, between, target, event }) {
  // The first of January 2024 was a Monday.
  const days = weekdays.map((day) => dayText(`2024-01-0${WEEKDAYS.indexOf(day) + 1}`, { weekday: "short" }));
  return [
    limit && [say("chips.limit", { count: limit }), { limit: null }],
    share.length && [say("chips.share"), { share: [] }],
    per && [say("chips.per", { name: say(`catalog.grains.${per.split("__").pop()}`) ?? spoken(per) }), { per: null }],
    days.length && [days.join(say("comma")), { weekdays: [] }],
    between.length && [between.map(spoken).join(" / ")],
    target !== null && [say("chips.target", { target }), { target: null }],
    event && [say("chips.event", { event })],
  ].filter(Boolean);
}

const replaced = (names, old, name) => [...new Set(old ? names.map((each) => (each === old ? name : each)) : [...names, name])];

class Editor {
  constructor(project, request, run) {
    Object.assign(this, { project, request, run, language: request.language ?? pageLanguage });
    this.metrics = [request.metric, ...request.other_metrics].filter(Boolean);
  }

  /** The words that were asked no longer fit a changed request. */
  change(fields) {
    return this.run({ ...this.request, question: null, is_read: false, direction: null, notes: [], ignored: [], ...fields });
  }

  without({ field: kind, name }) {
    const { request } = this;
    const others = (names) => names.filter((each) => each && each !== name);
    const [area = null, ...other_areas] = others([request.area, ...request.other_areas]);
    const [metric, ...other_metrics] = others(this.metrics);
    const changes = {
      metric: { metric, other_metrics },
      area: { area, other_areas, excluded_areas: others(request.excluded_areas) },
      filter: { filters: request.filters.filter((each) => each.dimension !== name) },
      where: { where: null },
      split: { by: others(request.by) },
    };
    return this.change(changes[kind]);
  }

  metric(old) {
    this.#chooseMetric(say("chips.metric"), old, (name) => {
      const [metric, ...other_metrics] = replaced(this.metrics, old, name);
      return this.change({ metric, other_metrics });
    });
  }

  area() {
    chooser({ title: say("area"), options: () => this.#areas() });
  }

  filter() {
    const options = async () => [
      ...this.#areas(),
      ...(this.request.metric ? (await this.#dimensions()).dimensions : []).map(({ value, label }) => ({ label, choose: () => this.values(value, label) })),
    ];
    chooser({ title: say("chips.filter"), options });
  }

  values(dimension, title = say("chips.filter")) {
    const { metric, filters, period } = this.request;
    const old = filters.find((each) => each.dimension === dimension);
    const chosen = new Set(old?.values);
    const list = h(".options", waiting());
    const option = ({ value, label }) => {
      const onchange = ({ target }) => chosen[target.checked ? "add" : "delete"](value);
      return h("label", h("input", { type: "checkbox", checked: chosen.has(value), onchange }), label);
    };
    const query = { metric, dimension, period: period && `${period.start}..${period.end}`, language: this.language };
    const show = () =>
      load(list, async () => {
        const found = await get(["requests", "values"], query);
        // A chosen value stays in sight, so that it can be taken off.
        const others = [...chosen].filter((value) => !found.some((each) => each.value === value));
        const all = [...others.map((value) => ({ value, label: String(value ?? "–") })), ...found];
        return all.length ? all.map(option) : h("p.empty", say("catalog.none"));
      });
    const soon = debounced(show);
    show();
    dialog({
      title,
      content: [searchBox(say("chips.search"), "", (text) => soon((query.text = text))), list, h("label.toggle", h("input", { type: "checkbox", name: "excluded", checked: old?.excluded }), say("chips.exclude"))],
      action: say("chips.apply"),
      submit: ({ excluded }) => {
        const filter = chosen.size ? [{ dimension, values: [...chosen], excluded: Boolean(excluded) }] : [];
        return this.change({ filters: [...filters.filter((each) => each !== old), ...filter] });
      },
    });
  }

  period() {
    // The days of "the period before" follow from the period.
    const { reference } = this.request;
    const kept = ["range", "baseline"].includes(reference.kind) ? reference : { ...reference, period: null };
    this.#chooseDays(say("chips.period"), this.request.period, (period) => this.change({ period, hours: null, reference: kept }));
  }

  reference() {
    const { analysis, reference } = this.request;
    const set = (kind, more) => this.change({ reference: { kind, ...more } });
    const opens = {
      range: () => this.#chooseDays(say("chips.reference"), reference.period, (period) => set("range", { period })),
      metric: () => this.#chooseMetric(say("chips.reference"), reference.metric, (metric) => set("metric", { metric })),
    };
    const options = async () => {
      const kinds = ["usual", "previous", "last_year", analysis !== "funnel" && (await this.#dimensions()).has_plan && "plan", "range", analysis === "diagnosis" && "metric"];
      const label = (kind) => say(`chips.references.${kind === "usual" && analysis === "values" ? "none" : kind}`);
      return kinds.filter(Boolean).map((kind) => ({ label: label(kind), current: kind === reference.kind, choose: opens[kind] ?? (() => set(kind)) }));
    };
    chooser({ title: say("chips.reference"), options });
  }

  split(old) {
    const { analysis, by } = this.request;
    const options = async () => {
      const { dimensions, entities, times } = await this.#dimensions();
      const all = [...(analysis === "values" ? times : []), ...dimensions, ...(analysis === "diagnosis" ? entities : [])];
      return all.map(({ value, label }) => ({ label, current: by.includes(value), choose: () => this.change({ by: replaced(by, old, value) }) }));
    };
    chooser({ title: say("chips.split"), options });
  }

  #areas() {
    const choose = (area) => () => this.change({ area, other_areas: [], excluded_areas: [] });
    return this.project.areas.map(({ name, labels }) => ({ label: labels[this.language], hint: say("area"), current: name === this.request.area, choose: choose(name) }));
  }

  #dimensions() {
    return (this.dimensions ??= get(["requests", "dimensions"], { metric: this.request.metric, language: this.language }).catch((error) => {
      this.dimensions = null;
      throw error;
    }));
  }

  #chooseMetric(title, current, choose) {
    const search = async (text) => {
      const { items } = await get(["catalog"], { text, resource_type: "metric", language: this.language });
      return items.map(({ name, label }) => ({ label, current: name === current, choose: () => choose(name) }));
    };
    chooser({ title, search });
  }

  #chooseDays(title, period, choose) {
    const day = (name) => field(say(`chips.${name}`), h("input", { type: "date", name, value: period?.[name] }));
    dialog({
      title,
      content: [h(".fields", day("start"), day("end")), field(say("chips.typed"), h("input", { name: "typed", maxlength: 100, placeholder: say("chips.typed_hint") }))],
      action: say("chips.apply"),
      submit: async ({ start, end, typed }) => choose(await get(["requests", "period"], { text: typed.trim() || `${start || end}..${end || start}` })),
    });
  }
}
