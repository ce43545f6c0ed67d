// Where a number comes from: the sums, the rows and the SQL.

import { get } from "./api.js";
import { button, copyButton } from "./controls.js";
import { h } from "./dom.js";
import { openPanel, panel } from "./panel.js";
import { say } from "./text.js";

const MOST_UNFOLDED = 3;
const SIGNS = { sum: "+", difference: "−", quotient: "÷" };

const bare = (figure) => figure.replace(/^[-+−]/, "");

/** `names` are results, queries or figures, such as e2, e1.q6 or e1.f3. `figure` is the number that rests on them, if one was clicked. */
export async function showEvidence(source, conversation, names, figure) {
  await openPanel(source, figure ? say("evidence.of", { figure }) : say("evidence.title"), null, async () => {
    const found = await Promise.all(names.map((name) => get(["conversations", conversation, "evidence", name])));
    const { id, terms } = found[0];
    const open = (term) => showEvidence(source, conversation, [`${id}.${term.id}`], term.text);
    const sought = terms.length ? terms.map((term) => bare(term.text)) : figure ? [bare(figure)] : [];
    const isFigure = (text) => sought.includes(bare(text));
    const holds = (each) => each.written.flat().some(isFigure);
    const queries = found.flatMap((each) => each.queries).toSorted((one, other) => holds(other) - holds(one) || !one.rows.length - !other.rows.length);
    return h(
      ".queries",
      terms.length ? working(terms, open) : figure && arithmetic([...new Set(found.flatMap((each) => each.arithmetic))], figure),
      queries.map((each) => query(each, isFigure, queries.length <= MOST_UNFOLDED || holds(each))),
      found.filter((each) => !each.queries.length && !each.terms.length).map(result),
    );
  });
  for (const rows of panel.querySelectorAll(".rows:has(mark)")) rows.scrollTop = rows.querySelector("mark").closest("td").offsetTop - rows.clientHeight / 2;
}

/** The first term is the figure that was clicked. Each that was worked out has its sum, and any operand can be opened. */
function working(terms, open) {
  const [first] = terms;
  const named = (term) => {
    const role = say(`evidence.roles.${term.role}`);
    return [role, (term === first || !role || term.subject !== first.subject) && term.subject].filter(Boolean).join(" · ");
  };
  const sum = (term) => {
    const operands = term.operands.map((id) => terms.find((each) => each.id === id));
    const texts = operands.map(({ text }, at) => (at && /^[-+]/.test(text) ? `(${text})` : text));
    const base = texts[1]?.startsWith("(-") ? `|${operands[1].text}|` : texts[1];
    const formula = term.operation === "relative_change" ? `(${texts[0]} − ${texts[1]}) ÷ ${base}` : texts.join(` ${SIGNS[term.operation]} `);
    return h(
      "li",
      h("p.formula", formula, " = ", h(term === first ? "mark" : "strong", term.text)),
      h("dl", operands.map((each) => [h("dt", button(".link", each.text, () => open(each))), h("dd", named(each))])),
    );
  };
  const sums = terms.filter((term) => term.operation && term.operands.length > 1);
  const method = say(`evidence.methods.${first.role}`) ?? say("evidence.methods.any");
  return h(
    "section.arithmetic",
    h("p.subject-of", named(first)),
    sums[0] !== first && h("p", h("mark", first.text), " ", method),
    sums.length && [h("ul", sums.map(sum)), h("small", say("evidence.rounded"))],
  );
}

/** For a result stored without figures: the lines in which the figure stands whole, and not as the end of a longer one. */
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
