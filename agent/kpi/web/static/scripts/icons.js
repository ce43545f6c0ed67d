import { svg } from "./dom.js";

const RING = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0";
const PATHS = {
  home: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  catalog: "M3 4h6v5H3zM3 15h6v5H3zM15 9.5h6v5h-6zM9 6.5h3v11H9M12 12h3",
  memory: `${RING}M12 7v5l3 2`,
  plus: "M12 5v14M5 12h14",
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6L6 18",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M8 8h8v8H8zM10 10h4v4h-4zM12 10v4",
  check: "M5 12.5l4.5 4.5L19 7.5",
  alert: `${RING}M12 7.5V13M12 16.4v.1`,
  next: "M5 12h14M13 6l6 6-6 6",
  back: "M19 12H5M11 6l-6 6 6 6",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l4.5 4.5",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  open: "M14 4h6v6M20 4l-9 9M10 6H5v13h13v-5",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  pencil: "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
  refresh: "M19.5 14a7.8 7.8 0 1 1-1.5-7l2 2M20 4v5h-5",
  trash: "M4 7h16M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  report: "M6 3h8l5 5v13H6zM13.5 3v5.5H19M9.5 13h6M9.5 17h6",
  chart: "M4 4v16h16M9 16v-4M13.5 16V8M18 16v-6",
  deck: "M3 5h18v11H3zM12 16v4M8 20h8",
  person: "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M5 20c0-7 14-7 14 0",
  theme: `${RING}M12 3v18M12 7h7M12 11h9M12 15h8`,
  language: `${RING}M3 12h18M12 3c-4.5 4.5-4.5 13.5 0 18 4.5-4.5 4.5-13.5 0-18`,
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] ?? PATHS.report }));
}
