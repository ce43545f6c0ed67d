// The team's memory as a timeline, where a note or a correction can be added and a wrong entry struck out.

import { get, post, remove } from "./api.js";
import { areaChoices, button, dialog, field, iconButton, load, searchBox, select, toast, waiting } from "./controls.js";
import { debounced, h } from "./dom.js";
import { icon } from "./icons.js";
import { mayWriteMemory } from "./team.js";
import { dayText, say } from "./text.js";

const WRITTEN_KINDS = ["correction", "event", "trap", "todo", "definition"];
const PAGE = 50;
const MOST = 2000;

const kindChoices = (kinds) => kinds.map((kind) => [kind, say(`memory.kinds.${kind}`)]);

/** `name` is the id of an entry to bring into sight. */
export function memoryPage({ project, name, title }) {
  title(say("nav.memory"));
  const wanted = { text: "", kind: "", area: "", limit: name ? MOST : PAGE, retracted: true };
  const body = h(".timeline", waiting());
  const show = (changes) =>
    load(body, async () => {
      const { entries, more, faults } = await get(["memory"], Object.assign(wanted, changes));
      const next = () => show({ limit: Math.min(wanted.limit * 2, MOST) });
      return [
        faults.length && h(".prose", faults.map((fault) => h("p.as-warning", fault))),
        entries.length ? timeline(entries, project, show) : h("p.empty", say(wanted.text || wanted.kind ? "memory.no_match" : "memory.none")),
        more && wanted.limit < MOST && button(".button.quiet", say("more"), next),
      ];
    });
  const soon = debounced(show);
  const filter = (name, label, choices) => select({ "aria-label": label, onchange: ({ target }) => show({ [name]: target.value }) }, choices);
  show().then(() => {
    const found = [...body.querySelectorAll(".entry")].find((each) => each.dataset.id === name);
    found?.classList.add("sought");
    found?.scrollIntoView({ block: "center" });
  });
  return h(
    ".page",
    h(
      "header.heading",
      h("h1", say("nav.memory")),
      mayWriteMemory(project) && button(".button.primary", [icon("plus"), say("memory.add")], () => addNote(project, wanted.area, show)),
      h("p.lead", say("memory.lead")),
    ),
    h(
      ".filters",
      searchBox(say("memory.search"), "", (text) => soon((wanted.text = text))),
      filter("kind", say("memory.kind"), [["", say("memory.all_kinds")], ...kindChoices(["finding", ...WRITTEN_KINDS])]),
      project.areas.length && filter("area", say("area"), areaChoices(project)),
    ),
    body,
  );
}

function timeline(entries, project, changed) {
  const headingOf = ({ kind, date }) => (kind === "correction" ? say("memory.corrections") : date ? dayText(date, { year: "numeric", month: "long" }) : say("memory.undated"));
  const place = ({ kind, date }) => (kind === "correction" ? "9" : (date ?? ""));
  const groups = Map.groupBy(entries.toSorted((one, other) => place(other).localeCompare(place(one))), headingOf);
  return [...groups].map(([heading, group]) => [h("h2", heading), h("ol", group.map((each) => entry(each, project, changed)))]);
}

function entry({ id, date, end, kind, text, source, url, area, retracted }, project, changed) {
  const short = (day) => dayText(day, { month: "short", day: "numeric" });
  const origin = say(`memory.sources.${source}`) ?? source;
  const facts = [
    retracted && h("span.pill", say("memory.retracted")),
    kind !== "correction" && h("span.kind", say(`memory.kinds.${kind}`)),
    end && h("span", say("memory.until", { day: short(end) })),
    area && h("span", project.areas.find((each) => each.name === area)?.label ?? area),
    /^https?:\/\//i.test(url) ? h("a", { href: url, title: url, target: "_blank", rel: "noreferrer noopener" }, origin, icon("open")) : source !== "note" && h("span", origin),
  ];
  const retract = () =>
    dialog({
      title: say("memory.retract.title"),
      content: [h("blockquote", text), h("p", say("memory.retract.text")), field(say("memory.retract.reason"), h("input", { name: "reason", maxlength: 500 }))],
      action: say("memory.retract.action"),
      danger: true,
      async submit({ reason }) {
        await remove(["memory", id], { reason });
        await changed();
      },
    });
  const restore = async () => {
    await post(["memory", id, "restore"]);
    await changed();
  };
  return h(
    "li.entry",
    { "data-kind": kind, "data-id": id, class: retracted && "retracted" },
    h("time", { datetime: date }, date && short(date)),
    h("div", h("p", retracted ? h("s", text) : text), h("small", facts)),
    mayWriteMemory(project) && (retracted ? button(".link", say("memory.restore"), restore) : iconButton("trash", say("memory.retract.action"), retract)),
  );
}

export function addNote(project, area, changed) {
  const text = h("textarea", { name: "text", rows: 4, required: true, autofocus: true, maxlength: 2000 });
  const hint = h("p");
  const dated = h(".fields", field(say("memory.date"), h("input", { type: "date", name: "date" })), field(say("memory.link"), h("input", { type: "url", name: "url", placeholder: "https://" })));
  const kind = select({ name: "kind", onchange: () => explain() }, kindChoices(WRITTEN_KINDS));
  const explain = () => {
    hint.textContent = say(`memory.hints.${kind.value}`);
    dated.hidden = kind.value === "correction";
    for (const input of dated.querySelectorAll("input")) input.disabled = dated.hidden;
  };
  explain();
  dialog({
    title: say("memory.add_title"),
    content: [
      h(".fields", field(say("memory.kind"), kind), project.areas.length && field(say("area"), select({ name: "area" }, areaChoices(project), area))),
      hint,
      field(say("memory.text"), text),
      dated,
    ],
    action: say("memory.save"),
    async submit(values) {
      const { entry, metrics, labels } = await post(["memory"], Object.fromEntries(Object.entries(values).filter(([, value]) => value)));
      const effect = entry.kind !== "correction" ? "saved" : (["unnamed", "cited"][metrics.length] ?? "together");
      await changed?.();
      toast(say(`memory.effect.${effect}`, { metrics: labels.join(say("comma")) }), null, h("a", { href: `#/memory/${entry.id}` }, say("memory.view")));
    },
  });
}
