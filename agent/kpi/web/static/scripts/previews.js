// Charts, decks and reports in the side panel.

import { address, request } from "./api.js";
import { load } from "./controls.js";
import { h } from "./dom.js";
import { downloadMenu } from "./downloads.js";
import { icon } from "./icons.js";
import { openPanel, panel } from "./panel.js";
import { say } from "./text.js";

export const formatOf = (name) => name.split(".").pop();

// The file that the panel shows, with the way to draw it again.
let showing;

/** Gives the address of an answer's report. A diagnosis is read as it was saved, with what Claude added to it. */
export function reportAddress(conversation, { diagnosis, result }) {
  return (query) => address(diagnosis ? ["diagnoses", diagnosis] : ["conversations", conversation, "evidence", result, "file"], query);
}

export function reportDownloads(project, at) {
  const choices = (format) => [[format, at({ format })], ...(["pdf", "docx"].includes(format) ? [[`${format}_sql`, at({ format, sql: true })]] : [])];
  return downloadMenu(project.report_formats.flatMap(choices));
}

export function showReport(source, project, at) {
  show(source, say("files.report"), reportDownloads(project, at), "html", at({ format: "html" }));
}

/** A file that comes again under its name has been revised, and its preview follows. */
export function refreshPreview(name) {
  if (showing?.names.includes(name) && showing.body.isConnected) showing.again();
}

/** `names` are one file in its formats. `evidence` is the chart's or the diagnosis's result, which can be drawn in any other. */
export function showFile(source, { project, id }, { kind, title, names, evidence }) {
  const drawn = (format) => [format, address(["conversations", id, "evidence", evidence, "file"], { format })];
  let choices = names.map((name) => [formatOf(name), address(["files", name])]);
  if (kind === "chart" && evidence) {
    // One library writes both PDF and PNG.
    const has = (format) => format === "svg" || project.report_formats.includes(format === "png" ? "pdf" : format);
    choices = ["png", "svg", "pptx", "xlsx"].filter(has).map(drawn);
  }
  const shown = choices.find(([format]) => ["svg", "html"].includes(format)) ?? (evidence ? drawn("html") : choices[0]);
  show(source, title || names[0], downloadMenu(choices), ...shown);
  const body = panel.querySelector(".panel-body");
  showing = { names, body, again: () => load(body, () => preview(shown[1], shown[0], title)) };
}

function show(source, title, downloads, format, href) {
  const newTab = h("a.icon-button", { href, target: "_blank", title: say("new_tab"), "aria-label": say("new_tab") }, icon("open"));
  openPanel(source, title, [downloads, newTab], () => preview(href, format, title));
}

async function preview(src, format, title) {
  // A frame can't tell of a refusal, so the file is asked for here first.
  const response = await request(src);
  // A browser shows the picture that it already has of an address, whatever the server says.
  const fresh = `${src}${src.includes("?") ? "&" : "?"}at=${Date.now()}`;
  if (format === "svg") return h(".picture", h("img", { src: fresh, alt: title }));
  if (format === "md") return h("pre.document", await response.text());
  if (format === "html") return h("iframe", { src, title, sandbox: "allow-popups allow-popups-to-escape-sandbox" });
  return h("p.empty", say("no_preview"));
}
