// Building elements. Strings always become text: markup enters the page only through `serverHtml`.

const SVG = "http://www.w3.org/2000/svg";
const rules = { createHTML: (html) => html, createScriptURL: () => "/static/worker.js" };
const policy = window.trustedTypes?.createPolicy("kpi", rules) ?? rules;

export const workerAddress = policy.createScriptURL("");

/** `h("a.button", { href, onclick }, "text")`. An attribute or a child that is null or false is left out. */
export function h(selector, ...content) {
  return build((tag) => document.createElement(tag), selector, content);
}

export function svg(selector, ...content) {
  return build((tag) => document.createElementNS(SVG, tag), selector, content);
}

function build(create, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, content);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** An answer, as the reports' renderer wrote it with all of its text escaped. */
export function serverHtml(html) {
  const template = document.createElement("template");
  template.innerHTML = policy.createHTML(html);
  return template.content;
}

/** Plain text in which `code` and **bold** are set as such. Nothing else in it is markup. */
export function lightlyMarked(text) {
  const marked = (part) => (part[0] === "`" ? h("code", part.slice(1, -1)) : h("strong", part.slice(2, -2)));
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((part, at) => (at % 2 ? marked(part) : part));
}

/** Tell a screen reader. */
export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

export function debounced(work, milliseconds = 200) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}
