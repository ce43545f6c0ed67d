// Starts the page, and shows the view that the address names.

import { get, onSignedOut } from "./api.js";
import { catalogPage, nodePage } from "./catalog.js";
import { chatPage, newChatPage } from "./chat.js";
import { button, iconButton } from "./controls.js";
import { fill, h, workerAddress } from "./dom.js";
import { homePage } from "./home.js";
import { icon } from "./icons.js";
import { memoryPage } from "./memory.js";
import { closePanel, panel } from "./panel.js";
import { keepPlace, scrollByKey } from "./scrolling.js";
import { drawSidebar, markCurrent, refreshConversations } from "./sidebar.js";
import { language, say, setLanguage } from "./text.js";

// For each first part of an address, the view without a name after it, and the view with one.
const VIEWS = { chat: [newChatPage, chatPage], catalog: [catalogPage, nodePage], memory: [memoryPage] };

let project, main, leaving;

async function start() {
  document.documentElement.dataset.theme = localStorage.theme ?? "system";
  const chosen = ["en", "ja"].find((each) => each === localStorage.language);
  await setLanguage(chosen ?? (navigator.language.startsWith("ja") ? "ja" : "en"));
  try {
    project = await get(["project"]);
    if (project.team) project.me = await get(["team", "me"]);
    if (project.team) onSignedOut(() => location.reload());
  } catch (error) {
    return fill(document.body, gate(error));
  }
  if (!chosen && project.language !== language && project.language !== "en") await setLanguage(project.language);
  drawFrame();
  addEventListener("hashchange", () => show().focus({ preventScroll: true }));
  addEventListener("keydown", onKey);
  // A phone that is turned may become too wide for the menu, which would leave the page shut off behind nothing.
  matchMedia("(max-width: 820px)").addEventListener("change", () => showMenu(false));
  addEventListener("focus", refreshConversations);
  navigator.serviceWorker?.register(workerAddress, { scope: "/" }).catch(() => {});
}

function drawFrame() {
  for (const area of project.areas) area.label = area.labels[language];
  document.body.classList.remove("menu-open");
  main = h("main", { tabindex: -1 });
  const sidebar = drawSidebar(project, async (wanted) => {
    await setLanguage((localStorage.language = wanted));
    drawFrame();
  });
  sidebar.addEventListener("click", (event) => event.target.closest("a") && showMenu(false));
  fill(
    document.body,
    button(".skip", say("skip"), () => main.focus()),
    h("header.bar", iconButton("menu", say("nav.menu"), () => showMenu(true)), h("strong", project.name), h("a.icon-button", { href: "#/chat", "aria-label": say("nav.new") }, icon("plus"))),
    sidebar,
    h(".scrim", { onclick: () => showMenu(false) }),
    main,
    panel,
    h(".unseen", { id: "announcer", role: "status" }),
  );
  show();
}

/** Draw the view, and give the element that should take the focus. */
function show() {
  leaving?.abort();
  leaving = new AbortController();
  closePanel();
  const [, first, name] = location.hash.split("/");
  const [alone, named = alone] = Object.hasOwn(VIEWS, first) ? VIEWS[first] : [homePage];
  const { signal } = leaving;
  const title = (text) => signal.aborted || (document.title = `${text} · kpi`);
  fill(main, (name ? named : alone)({ project, name: name && decoded(name), signal, title }));
  keepPlace(signal);
  markCurrent();
  // On a phone, the focus in a text box would raise the keyboard over the answer.
  return (first === "chat" && matchMedia("(hover: hover)").matches && main.querySelector("textarea")) || main;
}

function decoded(name) {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function showMenu(open) {
  if (document.body.classList.contains("menu-open") === open) return;
  document.body.classList.toggle("menu-open", open);
  main.inert = open;
  document.querySelector(open ? ".sidebar a" : ".bar button").focus();
}

function onKey(event) {
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open], :popover-open")) return;
  if (event.key === "Escape") {
    showMenu(false);
    closePanel();
  } else if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches(":read-write, select")) {
    event.preventDefault();
    main.querySelector("textarea, [type=search]")?.focus();
  } else scrollByKey(event);
}

/** Shown in the page's place, when the token is missing or the server is off or can't read the project. */
function gate(error) {
  const kind = { 401: "token", 0: "offline" }[error.status] ?? "broken";
  const token = h("input", { name: "token", autocomplete: "off", spellcheck: "false", required: true, "aria-label": say("gate.token.label"), placeholder: say("gate.token.label") });
  // People paste the whole address as often as the token.
  const onsubmit = () => (token.value = token.value.split("token=").pop());
  return h(
    "main.gate",
    h("img", { src: "/static/icon.svg", alt: "", width: 44, height: 44 }),
    h("h1", say(`gate.${kind}.title`)),
    h("p", kind === "broken" ? error.message : say(`gate.${kind}.text`)),
    kind === "token"
      ? h("form", { action: "/", onsubmit }, token, h("button.button.primary", say("gate.token.action")))
      : button(".button.primary", say("retry"), () => location.reload()),
  );
}

start();
