// A conversation. The server keeps every event, so a reload draws the same page and then goes on live.

import { address, get, post } from "./api.js";
import { Composer, options } from "./composer.js";
import { areaSelect, button, chosenArea, problem } from "./controls.js";
import { announce, fill, h } from "./dom.js";
import { refreshConversations } from "./sidebar.js";
import { language, say } from "./text.js";
import { Turn } from "./turn.js";

const LOOK_AGAIN_MILLISECONDS = 2000;

function message(text, more) {
  const isCommand = /^[/／]/.test(text);
  // The switch may differ from what the conversation last stored, and the command should flip what is seen.
  if (/^[/／]deep$/i.test(text)) text = `/deep ${options.deep ? "off" : "on"}`;
  return { text, ...options, ...(isCommand && { language }), ...more };
}

export async function startConversation(text, more) {
  const { conversation } = await post(["conversations"], message(text, more));
  location.hash = `#/chat/${conversation}`;
}

export function reviewButton(project, look) {
  const text = say("examples.review");
  return button(look, text, () => startConversation(text, { request: { analysis: "review", area: chosenArea(project)?.name }, language }));
}

export function newChatPage({ project, title }) {
  title(say("nav.new"));
  const area = chosenArea(project);
  const composer = new Composer({ project, draft: "new", send: (text) => startConversation(text, { area: chosenArea(project)?.name }) });
  const offered = h(".suggestions");
  const offer = ([first, second = first, third = first]) => {
    if (!first) return;
    const examples = [
      ["why", first, {}],
      ["trend", second, { analysis: "values", by: ["metric_time__week"] }],
      ["value", third, { analysis: "values" }],
      ["forecast", third, { analysis: "forecast" }],
    ];
    const example = ([key, { label, metric, name }, fields]) => {
      const text = say(`examples.${key}`, { metric: label });
      const request = () => ({ metric: metric ?? name, area: chosenArea(project)?.name, ...fields });
      return button(".chip", text, () => startConversation(text, { request: request(), language }));
    };
    fill(offered, examples.map(example), reviewButton(project, ".chip"));
  };
  // The metrics that last moved, or else any. Neither costs a query.
  const metrics = async () => (await get(["metrics", "last"], { area: area?.name, language }))?.metrics ?? (await get(["catalog"], { language })).items;
  metrics().then(offer, () => {});
  return h(".page.welcome", h("h1", say("chat.heading")), h("p.lead", say("chat.lead")), project.areas.length && areaSelect(project), composer.element, offered);
}

export function chatPage(view) {
  return new Chat(view).element;
}

class Chat {
  #after = 0;
  #stream = null;
  #timer;
  #turn = null;
  #state = "idle";
  #pinned = true;

  constructor({ project, name, signal, title }) {
    Object.assign(this, { project, id: name, signal, title });
    this.composer = new Composer({
      project,
      draft: name,
      send: (text) => this.#typed(text),
      stop: () => this.#act("stop"),
    });
    this.heading = h("h1.unseen");
    this.thread = h(".thread");
    this.trouble = h(".trouble");
    this.scroller = h(".scroller", this.thread);
    this.element = h(".chat", this.heading, this.scroller, h(".dock", this.trouble, this.composer.element));
    for (const type of ["wheel", "touchmove", "pointerdown", "keydown", "placed"]) {
      this.scroller.addEventListener(type, () => (this.#pinned = false), { passive: true });
    }
    signal.addEventListener("abort", () => this.#leave());
    // Another tab or a terminal may have gone on with it.
    addEventListener("focus", () => this.#stream || this.#open(), { signal });
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#leave() : this.#open()), { signal });
    this.#open();
  }

  /** With a `request` among `more`, that is what runs, and the text is only its title. */
  ask(text, more) {
    return this.#act("messages", message(text, more));
  }

  async reply(body) {
    await this.#act("reply", body);
    if (document.activeElement === document.body || this.thread.contains(document.activeElement)) this.#keepFocus();
  }

  async #act(action, body) {
    await post(["conversations", this.id, action], body);
    this.#pinned = true;
    this.#follow();
  }

  #typed(text) {
    if (this.#state === "plan") return this.reply({ approved: false, text });
    return this.#state === "question" ? this.reply({ text }) : this.ask(text);
  }

  #keepFocus() {
    if (matchMedia("(hover: hover)").matches) this.composer.input.focus();
  }

  async #open() {
    try {
      const { title, context } = await get(["conversations", this.id]);
      this.title((this.heading.textContent = title || say("nav.new")));
      this.composer.setContext((this.context = context));
      if (!this.#stream) this.#follow();
    } catch (error) {
      this.composer.element.hidden = error.status === 404;
      if (error.status === 404) fill(this.thread, h("p.empty", say("chat.gone")));
      else if (error.status || this.#state === "idle") fill(this.trouble, problem(error.message, () => this.#open()));
      else this.#lookAgain(problem(say("chat.reconnecting")));
    }
  }

  /** A browser allows six connections to one server, so a tab holds one only while it is seen and its turn is at work. */
  #follow() {
    this.#leave();
    if (this.signal.aborted) return;
    const stream = (this.#stream = new EventSource(address(["conversations", this.id, "events"], { after: this.#after, pause: true })));
    stream.onopen = () => fill(this.trouble);
    stream.onmessage = ({ data }) => this.#show(JSON.parse(data));
    stream.onerror = () => this.#lookAgain(problem(say("chat.reconnecting")));
    stream.addEventListener("end", () => {
      // An open turn waits for a reply, which may come from elsewhere. Or its process has died, and opening it closes it.
      if (this.#state !== "idle") return this.#lookAgain();
      this.#leave();
      refreshConversations();
    });
  }

  #lookAgain(trouble) {
    this.#leave();
    fill(this.trouble, trouble);
    if (!document.hidden && !this.signal.aborted) this.#timer = setTimeout(() => this.#open(), LOOK_AGAIN_MILLISECONDS);
  }

  #leave() {
    clearTimeout(this.#timer);
    this.#stream?.close();
    this.#stream = null;
  }

  #show(event) {
    this.#after = event.number;
    if (event.type === "asked") this.#begin(event);
    else this.#turn?.show(event);
    if (event.type === "context") this.composer.setContext(event);
    if (event.type === "cleared") this.composer.setContext({ ...this.context, tokens: 0 });
    this.#state = { asked: "running", replied: "running", plan: "plan", question: "question", done: "idle" }[event.type] ?? this.#state;
    this.composer.setState(this.#state);
    if (["answer", "plan", "question"].includes(event.type)) announce(say(`chat.ready.${event.type}`));
    this.frame ??= requestAnimationFrame(() => this.#scroll());
  }

  #begin(asked) {
    const switched = asked.text.match(/^\/deep\s+(on|off)$/i);
    this.composer.setDeep(switched ? switched[1].toLowerCase() === "on" : asked.deep);
    if (this.thread.contains(document.activeElement)) this.#keepFocus();
    this.#turn = new Turn(this, asked);
    this.thread.append(this.#turn.element);
    if (asked.number === 1) refreshConversations();
  }

  /** Follow the work as it grows, and then rest at the start of the answer. */
  #scroll() {
    this.frame = null;
    if (!this.#pinned || !this.#turn) return;
    const { element, result } = this.#turn;
    const start = Math.max(element.offsetTop - 20, result.offsetTop - this.scroller.clientHeight / 3);
    this.scroller.scrollTop = result.firstChild ? start : this.scroller.scrollHeight;
  }
}
