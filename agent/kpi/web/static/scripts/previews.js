// Charts, decks and reports in the side panel.

import { address, request } from "./api.js";
import { h } from "./dom.js";
import { downloadMenu } from "./downloads.js";
import { icon } from "./icons.js";
import { openPanel } from "./panel.js";
import { say } from "./text.js";

export const formatOf = (name) => name.split(".").pop();

export function reportDownloads(project, diagnosis) {
  return downloadMenu(project.report_formats.map((format) => [format, address(["diagnoses", diagnosis], { format })]));
}

export function showReport(source, project, diagnosis) {
  show(source, say("files.report"), reportDownloads(project, diagnosis), "html", address(["diagnoses", diagnosis], { format: "html" }));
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
}

function show(source, title, downloads, format, href) {
  const newTab = h("a.icon-button", { href, target: "_blank", title: say("new_tab"), "aria-label": say("new_tab") }, icon("open"));
  openPanel(source, title, [downloads, newTab], () => preview(href, format, title));
}

async function preview(src, format, title) {
  // A frame can't tell of a refusal, so the file is asked for here first.
  const response = await request(src);
  if (format === "svg") return h(".picture", h("img", { src, alt: title }));
  if (format === "md") return h("pre.document", await response.text());
  if (format === "html") return h("iframe", { src, title, sandbox: "allow-popups allow-popups-to-escape-sandbox" });
  return h("p.empty", say("no_preview"));
}
