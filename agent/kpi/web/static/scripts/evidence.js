// Where a number comes from: the sums, the rows and the SQL.

import { get } from "./api.js";
import { copyButton } from "./controls.js";
import { h } from "./dom.js";
import { openPanel, panel } from "./panel.js";
import { say } from "./text.js";

const MOST_UNFOLDED = 3;

const bare = (figure) => figure.replace(/^[-+−]/, "");

/** `names` are results or queries, such as e2 or e1.q6. `figure` is the number that rests on them, if one was clicked. */
export async function showEvidence(source, conversation, names, figure) {
  await openPanel(source, figure ? say("evidence.of", { figure }) : say("evidence.title"), null, async () => {
    const found = await Promise.all(names.map((name) => get(["conversations", conversation, "evidence", name])));
    const isFigure = (text) => Boolean(figure) && bare(text) === bare(figure);
    const holds = (each) => each.written.flat().some(isFigure);
    const queries = found.flatMap((each) => each.queries).toSorted((one, other) => holds(other) - holds(one) || !one.rows.length - !other.rows.length);
    return h(
      ".queries",
      figure && arithmetic([...new Set(found.flatMap((each) => each.arithmetic))], figure),
      queries.map((each) => query(each, isFigure, queries.length <= MOST_UNFOLDED || holds(each))),
      found.filter((each) => !each.queries.length).map(result),
    );
  });
  for (const rows of panel.querySelectorAll(".rows:has(mark)")) rows.scrollTop = rows.querySelector("mark").closest("td").offsetTop - rows.clientHeight / 2;
}

/** The lines in which the figure stands whole, and not as the end of a longer one. */
function arithmetic(lines, figure) {
  const whole = new RegExp(`(?<![\\d.,])(${bare(figure).replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`)})(?![.,]?\\d|%)`, "u");
  const marked = (line) => h("li", line.split(whole).map((part, at) => (at % 2 ? h("mark", part) : part)));
  const shown = lines.filter((line) => whole.test(line));
  return shown.length && h("section.arithmetic", h("h3", say("evidence.arithmetic")), h("ul", shown.map(marked)));
}

function query({ id, purpose, sql, columns, headings, rows, written, row_count: count, seconds }, isFigure, unfolded) {
  const kinds = columns.map((_, at) => rows.some((row) => typeof row[at] === "number") && "number");
  const head = h("tr", columns.map((name, at) => h("th", { class: kinds[at] }, headings[at], headings[at] !== name && h("code", name))));
  const body = written.map((row) => h("tr", row.map((cell, at) => h("td", { class: kinds[at] }, isFigure(cell) ? h("mark", cell) : cell))));
  const facts = `${say("evidence.rows", { count })} · ${say("seconds", { seconds: seconds.toFixed(2) })}`;
  return h(
    "details.query.prose",
    { open: unfolded },
    h("summary", h("span.evidence", id), h("span", purpose, h("small", facts))),
    rows.length && h(".scrolls.rows", { tabindex: 0 }, h("table", h("thead", head), h("tbody", body))),
    rows.length < count && h("p.as-note", say(rows.length ? "evidence.first" : "evidence.not_kept", { shown: rows.length, count })),
    h(".code", h("header", "SQL", copyButton(sql)), h("pre", { tabindex: 0 }, sql)),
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
