// One question and all that follows from it, drawn from its events.

import { button, copyButton, problem, waiting } from "./controls.js";
import { fill, h, serverHtml } from "./dom.js";
import { icon } from "./icons.js";
import { downloadMenu, showEvidence, showFile, showReport } from "./panel.js";
import { say } from "./text.js";

// The prompt that one of these raises says all that its card would.
const PROMPTING = ["ask_user", "propose_plan"];

const leaves = (value) => (value && typeof value === "object" ? Object.values(value).flatMap(leaves) : [value ?? ""]);

export class Turn {
  #cards = new Map();
  #files = new Map();
  #draft = null;
  #pending = null;

  /** `chat` has the conversation's `id`, `project` and `files`, and its actions `ask` and `reply`. */
  constructor(chat, asked) {
    Object.assign(this, { chat, asked });
    this.work = h(".work");
    this.status = waiting(say("turn.working"));
    this.result = h(".answer", { lang: asked.language, onclick: (event) => this.#clicked(event) });
    this.shelf = h(".files");
    this.ending = h(".ending");
    const question = h("p.question", { lang: asked.language }, asked.text);
    this.element = h("article.turn", question, this.work, this.status, this.result, this.shelf, this.ending);
  }

  /** Each type of event has its method, as `tool_call` has `onToolCall`. One that this page doesn't know is passed over. */
  show(event) {
    this[`on_${event.type}`.replace(/_(.)/g, (_, first) => first.toUpperCase())]?.(event);
  }

  onProgress({ text }) {
    this.status.lastChild.textContent = text;
  }

  onNotice({ text }) {
    const lines = text.split("\n").map((line) => line.match(/^(\/\w+) {2}(.+)/));
    if (lines.every(Boolean)) this.work.append(h("dl.help", lines.map(([, name, help]) => [h("dt", h("code", name)), h("dd", help)])));
    else if (this.work.lastChild?.textContent !== text) this.work.append(h("p.notice", text));
  }

  onCleared() {
    this.element.classList.add("cleared");
  }

  onStopping() {
    this.onProgress({ text: say("turn.stopping") });
  }

  onText({ text }) {
    this.#draft ??= this.work.appendChild(h("p.draft"));
    this.#draft.append(text);
    if (/\p{N}/u.test(text)) this.#draft.dataset.caution = say("turn.unchecked");
    this.onProgress({ text: say("turn.writing") });
  }

  onRetract({ reason }) {
    this.#dropDraft();
    if (reason) this.onNotice({ text: reason });
  }

  onToolCall({ id, name, input, step }) {
    this.#draft = null;
    const brief = Object.values(input).map((value) => leaves(value).join(", ")).filter(Boolean);
    const card = h(
      "details.tool",
      { "data-tool": name },
      h("summary", h("span.spinner"), h("strong", say(`tools.${name}`) ?? name), h("span.brief", brief.join(" · ")), step && h("span.pill", say(`steps.${step}`) ?? step)),
      h("h4", say("turn.input"), h("code", name)),
      h("pre.wraps", { tabindex: 0 }, JSON.stringify(input, null, 2)),
    );
    this.#cards.set(id, this.work.appendChild(card));
    this.onProgress({ text: say("turn.working") });
  }

  onToolResult({ id, name, output, is_error: failed, evidence, seconds }) {
    const card = this.#settle(id, failed ? "alert" : "check");
    if (!card) return;
    card.classList.toggle("failed", failed);
    card.firstChild.append(h("small", say("seconds", { seconds: seconds.toFixed(1) })));
    const source = evidence && button(".link", say("turn.evidence"), () => showEvidence(this.chat.id, [evidence]));
    // A draft's output is a change to the project, which someone has to read before accepting it.
    const isDiff = name === "draft" && !failed;
    card.append(h("h4", say(failed ? "turn.error" : "turn.output"), source), h("pre.wraps", { tabindex: 0 }, isDiff ? diffLines(output) : output));
    card.open ||= isDiff;
    this.onProgress({ text: say("turn.working") });
  }

  onPlan({ steps }) {
    this.#ask([h("h3", say("turn.plan")), h("ol", steps.map((step) => h("li", step)))], [
      button(".button.primary", say("turn.approve"), () => this.chat.reply({ approved: true })),
      button(".button", say("cancel"), () => this.chat.reply({ approved: false })),
      h("small", say("turn.or_change")),
    ]);
  }

  onQuestion({ text, choices }) {
    const buttons = choices.map((choice) => button(".button", choice, () => this.chat.reply({ text: choice })));
    this.#ask(h("p", text), [buttons, h("small", say(choices.length ? "turn.or_type" : "turn.type"))]);
  }

  onReplied({ text, approved }) {
    this.#pending?.replaceWith(h("p.replied", icon(approved || text ? "check" : "close"), text || say(approved ? "turn.approved" : "turn.declined")));
    this.#pending = null;
    this.status.hidden = false;
  }

  onArtifact(file) {
    this.#files.set(file.name, file);
    this.chat.files.add(file.name);
    const tile = (each) => {
      const format = each.name.split(".").pop();
      const words = h("span", h("strong", each.title || each.name), h("small", `${say(`files.${each.kind}`) ?? each.kind} · ${format.toUpperCase()}`));
      return button(".file", [icon(each.kind), words], () => showFile(each, this.chat.files));
    };
    fill(this.shelf, [...this.#files.values()].map(tile));
  }

  onAnswer(answer) {
    const { project } = this.chat;
    this.#dropDraft();
    for (const notice of this.work.querySelectorAll(".notice")) notice.classList.toggle("warning", answer.warnings.includes(notice.textContent));
    const unverified = answer.unverified.length && h(".prose", h("p.as-warning", say("turn.unverified", { figures: answer.unverified.join(", ") })));
    fill(this.result, unverified, serverHtml(answer.html));
    for (const mark of this.result.querySelectorAll("mark")) mark.title = say("turn.unverified_hint");
    this.result.querySelector("summary.subject h2")?.prepend(h("small", say("turn.started_from")));
    // Where a trend is wider than the screen, its latest days are the ones to see.
    for (const figure of this.result.querySelectorAll(".trend figure")) figure.scrollLeft = figure.scrollWidth;
    const report = () => showReport(project, answer.diagnosis, say("files.report"));
    const by = answer.model ? say("turn.by_claude", { model: answer.model }) : say("turn.by_builtin");
    fill(
      this.ending,
      h(
        ".actions",
        answer.diagnosis && [button(".button", [icon("report"), say("turn.report")], report), downloadMenu(project, answer.diagnosis)],
        copyButton(answer.text),
        h("small", [by, this.asked.deep && say("composer.deep")].filter(Boolean).join(" · ")),
      ),
      this.#suggest(answer.follow_ups),
    );
  }

  onDone({ status, error, choices }) {
    this.status.remove();
    this.#pending?.remove();
    for (const id of this.#cards.keys()) this.#settle(id, "close");
    const again = () => this.chat.ask(this.asked.text);
    if (status === "refused") fill(this.ending, h("p.refusal", error), this.#suggest(choices));
    else if (status === "stopped") this.ending.append(h("p.notice", say("turn.stopped"), " ", button(".link.again", say("turn.again"), again)));
    else if (status !== "finished") this.ending.append(problem(error || say("turn.interrupted"), again));
  }

  #suggest(questions) {
    const chips = questions.map((text) => button(".chip", text, () => this.chat.ask(text), { lang: this.asked.language }));
    return chips.length && h(".suggestions", { role: "group", "aria-label": say("turn.suggestions") }, chips);
  }

  #ask(content, actions) {
    this.#draft = null;
    for (const card of this.#cards.values()) if (PROMPTING.includes(card.dataset.tool)) card.remove();
    this.#pending = h(".actions", actions);
    this.work.append(h("section.prompt", content, this.#pending));
    this.status.hidden = true;
  }

  #settle(id, mark) {
    const card = this.#cards.get(id);
    this.#cards.delete(id);
    card?.querySelector(".spinner").replaceWith(icon(mark));
    card?.classList.toggle("finished", mark === "check");
    return card;
  }

  #dropDraft() {
    this.#draft?.remove();
    this.#draft = null;
  }

  #clicked({ target }) {
    const source = target.closest("button[data-evidence]");
    if (source) showEvidence(this.chat.id, source.dataset.evidence.split(" "), source.matches(".figure") && source.textContent);
  }
}

function diffLines(text) {
  return text.split(/(?<=\n)/).map((line) => h("span", { class: { "+": "good", "-": "bad" }[line[0]] }, line));
}
