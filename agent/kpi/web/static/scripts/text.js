// The page's wording, from text/LANGUAGE.json.

export let language = "en";
let catalog = {};

export async function setLanguage(wanted) {
  catalog = await (await fetch(`/static/text/${wanted}.json`)).json();
  language = document.documentElement.lang = wanted;
}

/** The phrase under a dotted key, or undefined. One that has the forms `one` and `other` is chosen by `count`. */
export function say(key, values = {}) {
  const found = key.split(".").reduce((part, name) => (part && Object.hasOwn(part, name) ? part[name] : undefined), catalog);
  const phrase = found?.other ? (found[new Intl.PluralRules(language).select(values.count)] ?? found.other) : found;
  return phrase?.replace?.(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(language));
}

/** A calendar day such as 2026-03-09, which is the same day in every time zone. */
export function dayText(day, parts = { dateStyle: "medium" }) {
  return new Date(day).toLocaleDateString(language, { ...parts, timeZone: "UTC" });
}

/** Names from the warehouse, such as visit__channel or skin_care, as words. */
export function spoken(names) {
  return names.replace(/\b\w+__(?=\w)/g, "").replaceAll("_", " ");
}
