// The side panel: a chart or a report with its downloads, or the queries behind a number.

import { address, download, get, request } from "./api.js";
import { button, copyButton, iconButton, load, waiting } from "./controls.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./text.js";

const ROWS_SHOWN = 20;
const covers = matchMedia("(max-width: 1099px)");
let opener;

export const panel = h("aside.panel", { hidden: true, tabindex: -1, "aria-labelledby": "panel-title" });

function open(title, actions, draw) {
  if (!panel.contains(document.activeElement)) opener = document.activeElement;
  const body = h(".panel-body");
  fill(panel, h("header", h("h2", { id: "panel-title" }, title), actions, iconButton("close", say("close"), closePanel)), body);
  panel.hidden = false;
  shutOffCovered();
  panel.focus();
  load(body, draw, waiting());
}

export function closePanel() {
  if (panel.hidden) return;
  panel.hidden = true;
  fill(panel);
  shutOffCovered();
  opener?.focus({ preventScroll: true });
}

function shutOffCovered() {
  for (const each of document.querySelectorAll("main, .bar")) each.inert = !panel.hidden && covers.matches;
}
covers.addEventListener("change", shutOffCovered);

/** `names` are the results or queries that a figure rests on, such as e2 or e1.q6. */
export function showEvidence(conversation, names, figure) {
  open(figure ? say("evidence.of", { figure }) : say("evidence.title"), null, async () => {
    const found = await Promise.all(names.map((name) => get(["conversations", conversation, "evidence", name])));
    const count = found.flatMap((each) => each.queries).length;
    return h(".queries", found.map((each) => (each.queries.length ? each.queries.map((one) => query(one, count <= 3)) : result(each))));
  });
}

function query({ id, purpose, sql, columns, rows, row_count: count, seconds }, unfolded) {
  const shown = rows.slice(0, ROWS_SHOWN);
  const kind = (at) => ({ class: shown.some((row) => typeof row[at] === "number") && "number" });
  const written = (cell) => (cell === null ? "–" : typeof cell === "number" && cell % 1 ? `${+cell.toPrecision(10)}` : `${cell}`);
  const head = h("tr", columns.map((name, at) => h("th", kind(at), name)));
  const body = shown.map((row) => h("tr", row.map((cell, at) => h("td", kind(at), written(cell)))));
  const facts = `${say("evidence.rows", { count })} · ${say("seconds", { seconds: seconds.toFixed(2) })}`;
  return h(
    "details.query.prose",
    { open: unfolded },
    h("summary", h("span.evidence", id), h("span", purpose, h("small", facts))),
    h(".code", h("header", "SQL", copyButton(sql)), h("pre", { tabindex: 0 }, sql)),
    shown.length && h(".scrolls", { tabindex: 0 }, h("table", h("thead", head), h("tbody", body))),
    shown.length && shown.length < count && h("p.as-note", say("evidence.first", { shown: shown.length, count })),
  );
}

function result({ id, tool, output }) {
  return h(
    "details.query.prose",
    { open: true },
    h("summary", h("span.evidence", id), h("span", say(`tools.${tool}`) ?? tool, h("small", say("evidence.no_query")))),
    h("pre.wraps", output),
  );
}

export function showReport(project, diagnosis, title) {
  const url = address(["diagnoses", diagnosis], { format: "html" });
  open(title, [downloadMenu(project, diagnosis), newTab(url)], () => preview(url, "html", title));
}

export function downloadMenu(project, diagnosis) {
  const save = (format) => async () => {
    await download(address(["diagnoses", diagnosis], { format }));
    menu.hidePopover();
  };
  const choices = project.report_formats.map((format) => button("", [say(`formats.${format}`) ?? format, h("small", `.${format}`)], save(format)));
  const menu = h(".menu", { popover: true }, choices);
  const opens = h("button.button", { type: "button" }, icon("download"), h("span", say("download")));
  opens.popoverTargetElement = menu;
  opens.addEventListener("click", () => {
    const { left, top, bottom } = opens.getBoundingClientRect();
    const isLow = bottom > innerHeight / 2;
    menu.style.inset = `${isLow ? "auto" : `${bottom + 6}px`} auto ${isLow ? `${innerHeight - top + 6}px` : "auto"} ${Math.min(left, innerWidth - 212)}px`;
  });
  return [opens, menu];
}

/** An Office file is previewed by the web page of the same name, when `others` holds one. */
export function showFile({ name, title }, others) {
  const twin = name.replace(/\.(docx|pptx|xlsx)$/, ".html");
  const shown = others.has(twin) ? twin : name;
  // A revised file keeps its name, and a browser would show the picture that it has.
  const url = address(["files", shown], { at: Date.now() });
  const save = button(".button", [icon("download"), h("span", say("download"))], () => download(address(["files", name])));
  open(title || name, [save, /\.(html|svg|pdf)$/.test(shown) && newTab(url)], () => preview(url, shown.split(".").pop(), title));
}

function newTab(href) {
  return h("a.icon-button", { href, target: "_blank", title: say("new_tab"), "aria-label": say("new_tab") }, icon("open"));
}

async function preview(src, format, title) {
  // A frame can't tell of a refusal, so the file is asked for here first.
  const response = await request(src);
  if (format === "svg") return h(".picture", h("img", { src, alt: title }));
  if (format === "md") return h("pre.document", await response.text());
  if (format === "html") return h("iframe", { src, title, sandbox: "allow-popups allow-popups-to-escape-sandbox" });
  if (format === "pdf" && navigator.pdfViewerEnabled) return h("iframe", { src, title });
  return h("p.empty", say("no_preview"));
}
