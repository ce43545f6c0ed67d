import { svg } from "./dom.js";

const WIDTH = 240;
const HEIGHT = 60;

/** A metric's recent values over the band of ordinary ones. The days from `start` on are drawn in `tone`. */
export function sparkline(series, start, tone) {
  const values = series.flatMap(({ actual, low, high }) => [actual, low, high]).filter((value) => value !== null);
  const least = Math.min(...values);
  const range = Math.max(...values) - least;
  const place = (at, value) => `${((at * WIDTH) / Math.max(series.length - 1, 1)).toFixed(1)},${(HEIGHT * (range ? 1 - (value - least) / range : 0.5)).toFixed(1)}`;
  // A day with no value leaves a gap, and one between two gaps is a dot.
  const line = (from, to) =>
    series
      .map(({ actual }, at) => {
        if (actual === null || at < from || at > to) return "";
        return at > from && series[at - 1].actual !== null ? `L${place(at, actual)}` : `M${place(at, actual)}h0`;
      })
      .join("");
  const edge = (side) => series.flatMap((point, at) => (point[side] === null ? [] : place(at, point[side])));
  const joint = Math.max(series.findIndex(({ day }) => day >= start) - 1, 0);
  return svg(
    "svg.sparkline",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon", { points: [...edge("high"), ...edge("low").reverse()].join(" ") }),
    svg("path", { d: line(0, joint) }),
    svg("path.latest", { class: tone, d: line(joint, series.length) }),
  );
}
