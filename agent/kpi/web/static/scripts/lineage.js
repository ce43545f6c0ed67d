// What a node is built from and what is built on it, drawn from left to right.

import { h, svg } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./text.js";

const WIDTH = 150;
const HEIGHT = 46;
const COLUMN = WIDTH + 30;
const ROW = HEIGHT + 14;

export const nodeAddress = (id) => `#/catalog/${encodeURIComponent(id)}`;
export const typeName = (type) => say(`catalog.types.${type}`) ?? type;

export function lineageGraph(nodes, current) {
  const { places, edges, width, height } = layOut(nodes);
  const lines = edges.map((stops) => svg("path", { d: curve(stops), "data-from": stops[0].id, "data-to": stops.at(-1).id }));
  const light = (id) => () => lines.forEach((line) => line.classList.toggle("lit", [line.dataset.from, line.dataset.to].includes(id)));
  const box = ({ id, name, resource_type: type, risks }) => {
    const lights = { onmouseenter: light(id), onfocus: light(id), onmouseleave: light(current), onblur: light(current) };
    const attributes = { href: nodeAddress(id), title: [name, ...risks].join("\n"), "aria-current": id === current && "page", "data-type": type };
    const link = h("a.node", { ...attributes, ...lights }, h("strong", name), h("small", typeName(type), risks.length && h("span.warning", icon("alert"), say("catalog.risk"))));
    Object.assign(link.style, { left: `${places.get(id).x}px`, top: `${places.get(id).y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    return link;
  };
  const ordered = nodes.toSorted((one, other) => places.get(one.id).x - places.get(other.id).x || places.get(one.id).y - places.get(other.id).y);
  const graph = h(".lineage", h(".canvas", svg("svg", { width, height, "aria-hidden": "true" }, lines), ordered.map(box)));
  light(current)();
  requestAnimationFrame(() => {
    const { x, y } = places.get(current);
    graph.scrollTo(x + WIDTH - graph.clientWidth / 2, y + HEIGHT - graph.clientHeight / 2);
  });
  return graph;
}

/** Each node stands right of all its parents. An edge that skips columns gets a stop in each, to keep it clear of nodes. */
function layOut(nodes) {
  const places = new Map(nodes.map(({ id, parents }) => [id, { id, parents, height: ROW, before: [], after: [] }]));
  const rank = (place) => (place.rank ??= Math.max(-1, ...place.parents.map((id) => rank(places.get(id)))) + 1);
  const columns = [];
  for (const place of places.values()) (columns[rank(place)] ??= []).push(place);
  const edges = [...places.values()].flatMap((child) =>
    child.parents.map((id) => {
      const stops = [places.get(id)];
      for (let at = stops[0].rank + 1; at < child.rank; at++) {
        stops.push({ height: 12, before: [], after: [] });
        columns[at].push(stops.at(-1));
      }
      stops.push(child);
      stops.slice(1).forEach((stop, at) => (stop.before.push(stops[at]), stops[at].after.push(stop)));
      return stops;
    }),
  );
  const tall = (column) => column.reduce((sum, place) => sum + place.height, 0);
  const height = Math.max(...columns.map(tall));
  const stack = (column, at) => {
    let top = (height - tall(column)) / 2;
    for (const place of column) {
      Object.assign(place, { x: at * COLUMN, y: top + (place.height - HEIGHT) / 2 });
      top += place.height;
    }
  };
  columns.forEach(stack);
  // Fewer edges cross when each place moves towards the mean of its neighbours.
  for (const side of ["before", "after", "before"]) {
    const pull = (place) => (place[side].length ? place[side].reduce((sum, each) => sum + each.y, 0) / place[side].length : place.y);
    for (const column of side === "before" ? columns : columns.toReversed()) {
      stack(column.sort((one, other) => pull(one) - pull(other)), columns.indexOf(column));
    }
  }
  return { places, edges, width: (columns.length - 1) * COLUMN + WIDTH, height };
}

function curve([first, ...rest]) {
  const bend = (COLUMN - WIDTH) / 2;
  const steps = rest.map((stop, at) => {
    const [from, to] = [(rest[at - 1] ?? first).y + HEIGHT / 2, stop.y + HEIGHT / 2];
    return `C${stop.x - bend},${from} ${stop.x - bend},${to} ${stop.x},${to}${stop.id ? "" : `h${WIDTH}`}`;
  });
  return `M${first.x + WIDTH},${first.y + HEIGHT / 2}${steps.join("")}`;
}
