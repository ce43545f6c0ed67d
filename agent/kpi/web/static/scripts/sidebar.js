// The navigation, the past conversations, and the choice of language and theme.

import { get, remove } from "./api.js";
import { button, dialog, iconButton, searchBox, select } from "./controls.js";
import { debounced, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { account } from "./team.js";
import { language, say } from "./text.js";

const PAGE = 40;
const WHILE_RUNNING_MILLISECONDS = 4000;
const recent = h(".recent");
const wanted = { text: "", limit: PAGE };
let drawn, latest, timer;

export function drawSidebar(project, chooseLanguage) {
  const link = (hash, name) => h("a", { href: hash }, icon(name), say(`nav.${name}`));
  const themes = ["system", "light", "dark"].map((name) => [name, say(`theme.${name}`)]);
  const chooseTheme = (event) => (localStorage.theme = document.documentElement.dataset.theme = event.target.value);
  const languages = [["en", "English"], ["ja", "日本語"]];
  const soon = debounced(refreshConversations);
  drawn = null;
  refreshConversations();
  return h(
    "nav.sidebar",
    { "aria-label": say("nav.menu") },
    h(".brand", h("img", { src: "/static/icon.svg", alt: "", width: 26, height: 26 }), h("strong", "kpi"), project.name !== "kpi" && h("span", project.name)),
    h("a.button.new", { href: "#/chat" }, icon("plus"), say("nav.new")),
    h(".places", link("#/", "home"), link("#/catalog", "catalog"), link("#/memory", "memory")),
    searchBox(say("nav.search"), wanted.text, (text) => soon((wanted.text = text))),
    recent,
    account(project),
    h(
      "footer",
      h("label", icon("language"), select({ "aria-label": say("nav.language"), onchange: (event) => chooseLanguage(event.target.value) }, languages, language)),
      h("label", icon("theme"), select({ "aria-label": say("theme.label"), onchange: chooseTheme }, themes, localStorage.theme)),
    ),
  );
}

export async function refreshConversations() {
  const { text, limit } = wanted;
  const mine = (latest = Symbol());
  const conversations = await get(["conversations"], { text, limit: limit + 1 }).catch(() => null);
  if (!conversations || latest !== mine) return;
  clearTimeout(timer);
  if (conversations.some((each) => each.running) && !document.hidden) timer = setTimeout(refreshConversations, WHILE_RUNNING_MILLISECONDS);
  // Drawing the same list again would take the focus from it.
  if (drawn === (drawn = JSON.stringify([text, conversations]))) return;
  const isToday = (each) => new Date(each.updated_at).toDateString() === new Date().toDateString();
  const groups = Object.groupBy(conversations.slice(0, limit), (each) => (isToday(each) ? "today" : "earlier"));
  fill(
    recent,
    Object.entries(groups).map(([name, group]) => [h("h2", say(`nav.${name}`)), h("ul", group.map(item))]),
    conversations.length > limit && button(".button.quiet", say("more"), () => refreshConversations((wanted.limit += PAGE))),
    text && !conversations.length && h("p", say("nav.no_match")),
  );
  markCurrent();
}

export function markCurrent() {
  const here = location.hash || "#/";
  for (const link of document.querySelectorAll(".places a, .recent a")) {
    link.ariaCurrent = here === link.hash || here.startsWith(`${link.hash}/`) ? "page" : null;
  }
}

function item({ id, title, running }) {
  const href = `#/chat/${id}`;
  const confirm = () =>
    dialog({
      title: say("chat.delete.title"),
      content: [h("blockquote", title), h("p", say("chat.delete.text"))],
      action: say("chat.delete.action"),
      danger: true,
      async submit() {
        await remove(["conversations", id]);
        if (location.hash === href) location.hash = "#/";
        await refreshConversations();
      },
    });
  const busy = h("span.running", { role: "img", title: say("nav.running"), "aria-label": say("nav.running") });
  return h("li", h("a", { href, title }, title), running ? busy : iconButton("trash", say("chat.delete.label", { title }), confirm));
}
