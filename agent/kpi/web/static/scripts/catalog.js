// Finding a metric or a model, and all that is known of one.

import { get } from "./api.js";
import { startConversation } from "./chat.js";
import { button, load, searchBox, segmented, waiting } from "./controls.js";
import { debounced, h } from "./dom.js";
import { metricCard } from "./home.js";
import { icon } from "./icons.js";
import { lineageGraph, nodeAddress, typeName } from "./lineage.js";
import { language, say } from "./text.js";

const TYPES = ["metric", "model", "source", "exposure"];
const FACTS = ["definition", "type", "unit", "good_direction", "aliases", "companions", "cross_check", "plan", "funnel", "grains", "grain", "owner", "materialized", "relation", "path", "join_keys", "usage"];
const NAMING_METRICS = ["companions", "cross_check", "plan", "funnel"];
const IN_CODE = ["definition", "relation", "path", "join_keys"];

// Kept here, so that coming back from a node finds the list as it was left.
const wanted = { text: "", resource_type: "metric", shown: 0 };

export function catalogPage({ title }) {
  title(say("nav.catalog"));
  const body = h(".results", waiting());
  const types = segmented(say("catalog.kind"), TYPES.map((type) => [type, say(`catalog.lists.${type}`)]), wanted.resource_type, (type) => {
    Object.assign(wanted, { resource_type: type, shown: 0 });
    show();
  });
  const show = () => {
    const text = wanted.text.trim();
    types.hidden = Boolean(text);
    load(body, () => results(text ? { text } : { resource_type: wanted.resource_type }, 0));
  };
  const soon = debounced(show);
  show();
  return h(
    ".page",
    h("header.heading", h("h1", say("nav.catalog")), h("p.lead", say("catalog.lead"))),
    h(".filters", searchBox(say("catalog.search"), wanted.text, (text) => soon(Object.assign(wanted, { text, shown: 0 }))), types),
    body,
  );
}

async function results(query, offset) {
  const { items, more } = await get(["catalog"], { ...query, offset, language });
  if (!items.length) return [h("p.empty", say("catalog.none"))];
  const row = ({ id, name, resource_type: type, label, description }) =>
    h(
      "a.result",
      { href: nodeAddress(id) },
      h("span", h("strong", label || name), label && h("code", name)),
      h("span.about", description),
      query.text && h("span.pill", typeName(type)),
    );
  const end = offset + items.length;
  if (more && end < wanted.shown) return [...items.map(row), ...(await results(query, end))];
  const next = async (element) => {
    wanted.shown = end + 1;
    element.replaceWith(...(await results(query, end)));
  };
  return [...items.map(row), ...(more ? [button(".button.quiet", say("more"), next)] : [])];
}

export function nodePage({ name, title }) {
  const body = h("div");
  const draw = async () => {
    const node = await get(["catalog", name], { language });
    title(node.label);
    return description(node);
  };
  load(body, draw, waiting());
  return h(".page", h("a.back", { href: "#/catalog" }, icon("back"), say("nav.catalog")), body);
}

function description({ label, facts, lineage, risks, failures, labels, grains }) {
  facts = { ...facts, grains };
  const isMetric = facts.resource_type === "metric";
  const ask = () => startConversation(say("examples.why", { metric: label }), { request: { metric: facts.name }, language });
  const cautions = (key, items) => items.length && [h("h2", say(`catalog.${key}`)), h("ul.cautions", items)];
  return [
    h(
      "header.heading",
      h("h1", label, h("span.pill", typeName(facts.resource_type))),
      isMetric && button(".button.primary", say("catalog.explain"), ask),
      facts.description && h("p.lead", facts.description),
    ),
    h(
      ".profile",
      h("dl.facts", FACTS.filter((key) => facts[key]?.length).map((key) => h("div", { "data-fact": key }, h("dt", say(`catalog.facts.${key}`)), h("dd", fact(key, facts[key], labels))))),
      isMetric && latest(facts.name),
    ),
    h("h2", say("catalog.lineage")),
    lineageGraph(lineage.nodes, facts.unique_id),
    lineage.left_out && h("p.footnote", say("catalog.left_out", { count: lineage.left_out })),
    cautions("failures", failures.map(failure)),
    cautions("risks", risks.map(risk)),
    facts.columns && [h("h2", say(facts.columns_complete ? "catalog.columns" : "catalog.documented")), columns(facts.columns)],
    facts.more && h("p.footnote", say("catalog.more_columns", { count: facts.columns.length })),
  ];
}

/** Its figure is measured on each visit, since the data may have been rebuilt. One that can't be has no card. */
function latest(metric) {
  const blank = h(".card.blank");
  const show = (glance) => (glance ? blank.replaceWith(metricCard(glance)) : blank.remove());
  get(["metrics", "glance"], { metric, language }).then(show, () => show());
  return blank;
}

function failure({ name, kind, status, message }) {
  const mild = status === "warn";
  const what = say(`catalog.failed.${status === "skipped" ? "skipped" : kind}${mild && kind === "test" ? "_warned" : ""}`);
  return h("li", { class: mild ? "warning" : "bad" }, icon("alert"), h("div", h("strong", what), h("code", name), h("p", message)));
}

function risk({ kind, note, check_with: check, origin, origin_id: id }) {
  const heading = [h("strong", say(`catalog.risk_kinds.${kind}`) ?? say("catalog.risk")), h("a", { href: nodeAddress(id) }, h("code", origin))];
  return h("li.warning", icon("alert"), h("div", heading, h("p", note, " ", check && say("catalog.check_with", { name: check }))));
}

function fact(key, value, labels) {
  const values = [value].flat();
  if (["good_direction", "type", "unit"].includes(key)) return say(`catalog.values.${value}`) ?? value;
  if (key === "grains") return values.map((grain) => say(`catalog.grains.${grain}`) ?? grain).join(say("comma"));
  if (NAMING_METRICS.includes(key)) return values.map((name, at) => [key === "funnel" && at > 0 && "→ ", h("a", { href: nodeAddress(name) }, labels[name] ?? name)]);
  return IN_CODE.includes(key) ? values.map((each) => h("code", each)) : values.join(say("comma"));
}

function columns(list) {
  const head = h("tr", ["name", "type", "description"].map((key) => h("th", say(`catalog.column.${key}`))));
  const row = ({ name, type, description, usage, pii }) =>
    h("tr", h("td.narrow", h("code", name)), h("td.narrow.muted", type), h("td", pii && h("span.pill.warning", say("catalog.personal")), " ", description, usage && h("small", usage)));
  return h(".prose", h(".scrolls", h("table", h("thead", head), h("tbody", list.map(row)))));
}
