// One question and all that follows from it, drawn from its events.

import { requestChips } from "./chips.js";
import { button, copyButton, iconButton, problem, waiting } from "./controls.js";
import { fill, h, lightlyMarked, serverHtml } from "./dom.js";
import { showEvidence } from "./evidence.js";
import { icon } from "./icons.js";
import { addNote } from "./memory.js";
import { formatOf, refreshPreview, reportAddress, reportDownloads, showFile, showReport } from "./previews.js";
import { feedback, mayWriteMemory, shareButton } from "./team.js";
import { say, spoken } from "./text.js";

// The prompt that one of these raises says all that its card would.
const PROMPTING = ["ask_user", "propose_plan"];

const leaves = (value) => (value && typeof value === "object" ? Object.values(value).flatMap(leaves) : [value ?? ""]);
// A conversation stored by an earlier version has only the labels.
const offered = (choices, labels) => (choices?.length ? choices : labels.map((label) => ({ label })));

export class Turn {
  #cards = new Map();
  #files = new Map();
  #draft = null;
  #prompt = null;

  /** `chat` has the conversation's `id` and `project`, and its actions `ask` and `reply`. */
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
    else if (this.work.lastChild?.dataset.text !== text) this.work.append(h("p.notice", { "data-text": text }, lightlyMarked(text)));
  }

  onCleared() {
    this.element.classList.add("cleared");
  }

  onStopping() {
    this.onProgress({ text: say("turn.stopping") });
  }

  onText({ text }) {
    this.#draft ??= this.work.appendChild(h("p.draft"));
    this.#draft.written = (this.#draft.written ?? "") + text;
    fill(this.#draft, lightlyMarked(this.#draft.written.replace(/^#+ (.+)/gm, "**$1**")));
    if (/\p{N}/u.test(text)) this.#draft.dataset.caution = say("turn.unchecked");
    this.onProgress({ text: say("turn.writing") });
  }

  onRetract({ reason }) {
    this.#dropDraft();
    if (reason) this.onNotice({ text: reason });
  }

  onToolCall({ id, name, input, step }) {
    this.#draft = null;
    // What the built-in engine runs is told by the answer's chips.
    const brief = this.asked.engine === "builtin" ? [] : Object.values(input).map((value) => spoken(leaves(value).join(", "))).filter(Boolean);
    const card = h(
      "details.tool",
      { "data-tool": name },
      h("summary", h("span.spinner"), h("strong", say(`tools.${name}`) ?? spoken(name)), h("span.brief", brief.join(" · ")), step && h("span.pill", say(`steps.${step}`) ?? step)),
      h("h4", say("turn.input"), h("code", name)),
      h("pre.wraps", { tabindex: 0 }, JSON.stringify(input, null, 2)),
    );
    this.#cards.set(id, this.work.appendChild(Object.assign(card, { input })));
    this.onProgress({ text: say("turn.working") });
  }

  onToolResult({ id, name, output, is_error: failed, evidence, seconds }) {
    const card = this.#settle(id, failed ? "alert" : "check");
    if (!card) return;
    card.classList.toggle("failed", failed);
    card.firstChild.append(h("small", say("seconds", { seconds: seconds.toFixed(1) })));
    const source = evidence && button(".link", say("turn.evidence"), (link) => showEvidence(link, this.chat.id, [evidence]));
    // A draft's output is a change to the project, which someone has to read before accepting it.
    const isDiff = name === "draft" && !failed;
    card.append(h("h4", say(failed ? "turn.error" : "turn.output"), source), h("pre.wraps", { tabindex: 0 }, isDiff ? diffLines(output) : output));
    card.open ||= isDiff;
    // A call's files come just before its result.
    const drawnFrom = { make_chart: evidence, write_report: card.input.id }[name];
    for (const file of this.#files.values()) if (!("evidence" in file)) file.evidence = drawnFrom;
    this.onProgress({ text: say("turn.working") });
  }

  /** A change to a chip brings the changed plan, which is then the one to approve. */
  onPlan({ steps, request, chips }) {
    const editable = this.#chips(request, chips, (changed) => this.chat.reply({ approved: false, request: changed }));
    this.#ask([h("h3", say("turn.plan")), editable, h("ol.steps", steps.map((step) => h("li", lightlyMarked(step))))], [
      button(".button.primary", say("turn.approve"), () => this.chat.reply({ approved: true })),
      button(".button", say("cancel"), () => this.chat.reply({ approved: false })),
      h("small", say("turn.or_change")),
    ]);
  }

  onQuestion({ text, choices, options }) {
    const buttons = offered(options, choices).map(({ label, request }) => button(".button", label, () => this.chat.reply({ text: label, request })));
    this.#ask(h("p", lightlyMarked(text)), [buttons, h("small", say(buttons.length ? "turn.or_type" : "turn.type"))]);
  }

  /** A question keeps its reply beside it. A plan has been read by now, and folds away. */
  onReplied({ text, approved, request }) {
    const [mark, reply] = [icon(approved || text || request ? "check" : "close"), text || say(`turn.${approved ? "approved" : request ? "changed" : "declined"}`)];
    const steps = this.#prompt?.querySelector(".steps");
    if (steps) this.#prompt.replaceWith(h("details.tool", { class: approved && "finished" }, h("summary", mark, h("strong", say("turn.plan")), h("span.brief", reply)), steps));
    else this.#prompt?.lastChild.replaceWith(h("p.replied", mark, reply));
    this.#prompt = null;
    this.status.hidden = false;
  }

  /** A deck comes in two formats, which share a tile. */
  onArtifact({ name, kind, title }) {
    refreshPreview(name);
    const stem = name.replace(/\.\w+$/, "");
    this.#files.set(stem, { kind, title, names: [...new Set([...(this.#files.get(stem)?.names ?? []), name])] });
    const tile = (file) => {
      const formats = file.kind === "chart" ? [] : file.names.map((each) => say(`formats.${formatOf(each)}`) ?? formatOf(each));
      const words = h("span", h("strong", file.title || file.names[0]), h("small", [say(`files.${file.kind}`), ...formats].join(" · ")));
      return button(".file", [icon(file.kind), words], (source) => showFile(source, this.chat, file), { title: file.title });
    };
    fill(this.shelf, [...this.#files.values()].map(tile));
  }

  onAnswer(answer) {
    const { project } = this.chat;
    this.#dropDraft();
    for (const notice of this.work.querySelectorAll(".notice")) notice.classList.toggle("warning", answer.warnings.includes(notice.dataset.text));
    const unverified = answer.unverified.length && h(".prose", h("p.as-warning", say("turn.unverified", { figures: answer.unverified.join(", ") })));
    const chips = this.#chips(answer.request, answer.chips, (request) => this.chat.ask("", { request, language: answer.language }));
    fill(this.result, chips, unverified, serverHtml(answer.html));
    for (const mark of this.result.querySelectorAll("mark")) mark.title = say("turn.unverified_hint");
    this.result.querySelector("summary.subject h2")?.prepend(h("small", say("turn.started_from")));
    const at = (answer.diagnosis || answer.result) && reportAddress(this.chat.id, answer);
    const report = (source) => showReport(source, project, at);
    const by = answer.model ? say("turn.by_claude", { model: answer.model }) : say("turn.by_builtin");
    fill(
      this.ending,
      h(
        ".actions",
        at && [button(".button", [icon("report"), say("turn.report")], report), reportDownloads(project, at)],
        shareButton(this.chat),
        copyButton(answer.text),
        mayWriteMemory(project) && iconButton("pencil", say("turn.correct"), () => addNote(project)),
        h("small", [by, this.asked.deep && say("composer.deep")].filter(Boolean).join(" · ")),
      ),
      feedback(this.chat, answer),
      this.#suggest(offered(answer.suggestions, answer.follow_ups)),
    );
  }

  onDone({ status, told: error, choices, options }) {
    this.status.remove();
    this.#prompt?.lastChild.remove();
    for (const id of this.#cards.keys()) this.#settle(id, "close");
    const again = () => this.chat.ask(this.asked.text, { request: this.asked.request, language: this.asked.language });
    if (status === "refused") fill(this.ending, h("p.refusal", lightlyMarked(error)), this.#suggest(offered(options, choices)));
    else if (status === "stopped") this.ending.append(h("p.notice", say("turn.stopped"), " ", button(".link.again", say("turn.again"), again)));
    else if (status !== "finished") this.ending.append(problem(error || say("turn.interrupted"), again));
  }

  #chips(request, chips, run) {
    return chips?.length && requestChips(this.chat.project, request, chips, run);
  }

  #suggest(choices) {
    const { language } = this.asked;
    const chips = choices.map(({ label, request }) => button(".chip", label, () => this.chat.ask(label, { request, language }), { lang: language }));
    return chips.length && h(".suggestions", { role: "group", "aria-label": say("turn.suggestions") }, chips);
  }

  #ask(content, actions) {
    this.#draft = null;
    for (const card of this.#cards.values()) if (PROMPTING.includes(card.dataset.tool)) card.remove();
    this.#prompt = this.work.appendChild(h("section.prompt", content, h(".actions", actions)));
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
    if (source) showEvidence(source, this.chat.id, source.dataset.evidence.split(" "), source.matches(".figure") && source.textContent);
  }
}

function diffLines(text) {
  return text.split(/(?<=\n)/).map((line) => h("span", { class: { "+": "good", "-": "bad" }[line[0]] }, line));
}
