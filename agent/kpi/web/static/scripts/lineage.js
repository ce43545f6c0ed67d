// What a node is built from and what is built on it, drawn from left to right, or downwards on a phone.

import { h, svg } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./text.js";

const HEIGHT = 46;
const WIDEST = 220;
const BETWEEN_RANKS = 28;
const BETWEEN_NODES = 14;
const SMALLEST_ZOOM = 0.8;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

export const nodeAddress = (id) => `#/catalog/${encodeURIComponent(id)}`;
export const typeName = (type) => say(`catalog.types.${type}`) ?? type;

export function lineageGraph(nodes, current) {
  const downwards = matchMedia("(max-width: 600px)").matches;
  const turned = (along, across) => (downwards ? [across, along] : [along, across]);
  const { places, edges, size } = layOut(nodes, (node) => turned(widthOf(node), HEIGHT));
  const [width, height] = turned(...size);
  const lines = edges.map((stops) => svg("path", { d: curve(stops, turned), "data-from": stops[0].id, "data-to": stops.at(-1).id }));
  const light = (id) => () => lines.forEach((line) => line.classList.toggle("lit", [line.dataset.from, line.dataset.to].includes(id)));
  const box = ({ node: { id, name, resource_type: type, risks }, start, middle, length, breadth }) => {
    const lights = { onmouseenter: light(id), onfocus: light(id), onmouseleave: light(current), onblur: light(current) };
    const attributes = { href: nodeAddress(id), title: [name, ...risks].join("\n"), "aria-current": id === current && "page", "data-type": type };
    const link = h("a.node", { ...attributes, ...lights }, h("strong", name), h("small", typeName(type), risks.length && h("span.warning", icon("alert"), say("catalog.risk"))));
    const [left, top, width, height] = [...turned(start, middle - breadth / 2), ...turned(length, breadth)].map((each) => `${each}px`);
    Object.assign(link.style, { left, top, width, height });
    return link;
  };
  const canvas = h(".canvas", svg("svg", { width, height, "aria-hidden": "true" }, lines), places.map(box));
  const graph = h(".lineage", canvas);
  light(current)();
  new ResizeObserver(() => fit(graph, canvas, width)).observe(graph);
  return graph;
}

/** Shrink it a little if that shows it whole, and otherwise bring the current node to the middle. */
function fit(graph, canvas, width) {
  const zoom = graph.clientWidth / (width + 40);
  requestAnimationFrame(() => {
    canvas.style.zoom = Math.min(1, Math.max(zoom, SMALLEST_ZOOM));
    const [frame, node] = [graph, canvas.querySelector("[aria-current]")].map((each) => each.getBoundingClientRect());
    graph.scrollBy(node.x - frame.x + (node.width - frame.width) / 2, node.y - frame.y + (node.height - frame.height) / 2);
  });
}

function widthOf({ name, resource_type: type, risks }) {
  const measured = (text, font) => Object.assign(ruler, { font: `${font} ${getComputedStyle(document.body).fontFamily}` }).measureText(text).width;
  const below = measured(typeName(type), "11px") + (risks.length ? measured(say("catalog.risk"), "11px") + 24 : 0);
  return Math.min(Math.ceil(Math.max(measured(name, "500 12.5px"), below)) + 24, WIDEST);
}

/**
 * Each node stands in a rank after all its parents. An edge that skips ranks gets a stop in each, to keep it clear of nodes.
 * A place has a `start` and a `length` along the flow, and a `middle` and a `breadth` across it.
 */
function layOut(nodes, sizeOf) {
  const place = (length, breadth, node) => ({ id: node?.id, node, length, breadth, before: [], after: [] });
  const places = new Map(nodes.map((node) => [node.id, place(...sizeOf(node), node)]));
  const parents = (child) => child.node.parents.map((id) => places.get(id));
  const rankOf = (each) => (each.rank ??= Math.max(-1, ...parents(each).map(rankOf)) + 1);
  const ranks = [];
  for (const each of places.values()) (ranks[rankOf(each)] ??= []).push(each);
  const edges = [...places.values()].flatMap((child) =>
    parents(child).map((parent) => {
      const stops = [parent];
      for (const rank of ranks.slice(parent.rank + 1, child.rank)) {
        stops.push(place(0, 0));
        rank.push(stops.at(-1));
      }
      stops.push(child);
      stops.slice(1).forEach((stop, at) => (stop.before.push(stops[at]), stops[at].after.push(stop)));
      return stops;
    }),
  );
  let start = 0;
  for (const rank of ranks) {
    const length = Math.max(...rank.map((each) => each.length));
    for (const each of rank) Object.assign(each, { start, length });
    start += length + BETWEEN_RANKS;
  }
  const broad = (rank) => rank.reduce((sum, each) => sum + each.breadth + BETWEEN_NODES, -BETWEEN_NODES);
  const breadth = Math.max(...ranks.map(broad));
  const stack = (rank) => {
    let edge = (breadth - broad(rank)) / 2;
    for (const each of rank) {
      each.middle = edge + each.breadth / 2;
      edge += each.breadth + BETWEEN_NODES;
    }
  };
  ranks.forEach(stack);
  // Fewer edges cross when each place moves towards the mean of its neighbours.
  for (const side of ["before", "after", "before"]) {
    const pull = (each) => (each[side].length ? each[side].reduce((sum, other) => sum + other.middle, 0) / each[side].length : each.middle);
    for (const rank of side === "before" ? ranks : ranks.toReversed()) stack(rank.sort((one, other) => pull(one) - pull(other)));
  }
  return { places: ranks.flat().filter((each) => each.node), edges, size: [start - BETWEEN_RANKS, breadth] };
}

function curve([first, ...rest], turned) {
  const steps = rest.map(({ node, start, length, middle }, at) => {
    const bend = start - BETWEEN_RANKS / 2;
    const through = node ? "" : `L${turned(start + length, middle)}`;
    return `C${turned(bend, (rest[at - 1] ?? first).middle)} ${turned(bend, middle)} ${turned(start, middle)}${through}`;
  });
  return `M${turned(first.start + first.length, first.middle)}${steps.join("")}`;
}
