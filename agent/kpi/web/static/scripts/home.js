// The metrics at a glance, with those that moved first.

import { get } from "./api.js";
import { reviewButton, startConversation } from "./chat.js";
import { Composer } from "./composer.js";
import { areaSelect, button, chosenArea, iconButton, load, problem, waiting } from "./controls.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { sparkline } from "./sparkline.js";
import { dayText, language, say } from "./text.js";

// More large cards than this are a wall in which nothing stands out.
const MOST_LARGE = 4;

export function homePage({ project, title }) {
  title(say("nav.home"));
  const body = h(".overview");
  const show = (refresh) => {
    const shown = chosenArea(project);
    const placeholder = [waiting(say("home.checking")), h(".cards", Array.from({ length: MOST_LARGE }, () => h(".card.blank")))];
    const query = { area: shown?.name, language };
    const loaded = load(body, async () => overview(await get(["metrics"], { ...query, refresh }), shown), placeholder);
    // Checking every metric takes a while, so the last result stands in for the blank cards.
    const standIn = (last) => last && placeholder[0].isConnected && fill(body, waiting(say("home.rechecking", { time: timeText(last.checked_at) })), overview(last, shown));
    get(["metrics", "last"], query).then(standIn, () => {});
    return loaded;
  };
  show();
  return h(
    ".page",
    h(
      "header.heading",
      h("h1", say("home.heading")),
      project.areas.length && areaSelect(project, () => show()),
      reviewButton(project, ".button"),
      iconButton("refresh", say("home.refresh"), () => show(true)),
    ),
    new Composer({ project, draft: "new", send: (text) => startConversation(text, { area: chosenArea(project)?.name }) }).element,
    body,
  );
}

function overview({ metrics, unchecked, data_ends: ends, checked_at: checked }, area) {
  const reasons = Object.entries(unchecked);
  if (!metrics.length) return reasons.length ? problem(reasons[0][1]) : h("p.empty", say("home.none"));
  const { moved = [], steady = [] } = Object.groupBy(metrics, (each) => (each.moved ? "moved" : "steady"));
  const periods = Object.values(Object.groupBy(metrics, (each) => each.written.period));
  const period = periods.sort((one, other) => other.length - one.length)[0][0].written.period;
  const cards = (list) => list.map((each) => metricCard(each, area, period));
  return [
    h("h2", say("home.moved"), h("span", period)),
    moved.length ? h(".cards", cards(moved.slice(0, MOST_LARGE))) : h("p.calm", icon("check"), say("home.calm", { count: metrics.length })),
    moved.length > MOST_LARGE && h(".cards.small", cards(moved.slice(MOST_LARGE))),
    steady.length && [h("h2", say("home.steady")), h(".cards.small", cards(steady))],
    reasons.length &&
      h("details.unchecked", h("summary", say("home.unchecked", { count: reasons.length })), h("ul", reasons.map(([name, reason]) => h("li", h("code", name), ` ${reason}`)))),
    h("p.footnote", say("home.footnote", { day: dayText(ends), time: timeText(checked) })),
  ];
}

function timeText(moment) {
  return new Date(moment).toLocaleString(language, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}

export function metricCard({ metric, label, period, moved, behind, can_judge: canJudge, tone, written, series }, area, usualPeriod) {
  const subject = area ? say("home.in_area", { metric: label, area: area.label }) : label;
  const question = say(moved ? "home.question" : "home.check", { metric: subject, period: written.period });
  const request = { metric, period, area: area?.name };
  const content = [
    h("span.name", label),
    h("span.value", written.actual, h("span.change", { class: tone ?? (moved && "accent") }, behind ? say("home.behind") : written.change)),
    h("small", say("home.expected", { value: written.expected }), written.period !== usualPeriod && ` · ${written.period}`),
    canJudge === false && h("small", say("home.erratic")),
    sparkline(series, period.start, tone ?? (moved && "accent")),
    moved && h("span.why", say("home.why"), icon("next")),
  ];
  return button(".card", content, () => startConversation(question, { request, language }), { title: question, "data-metric": metric });
}
