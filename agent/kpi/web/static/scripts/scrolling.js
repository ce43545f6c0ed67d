// Each view scrolls inside the frame, so the browser neither pages it by key nor remembers its place.

const SETTLE_MILLISECONDS = 5000;
const places = new Map();

const scroller = () => document.querySelector("main :is(.page, .scroller)");

/** Keep the view's place for this entry of the history and, on coming back, return there once it is drawn. */
export function keepPlace(signal) {
  if (!history.state?.entry) history.replaceState({ entry: `${Date.now()}-${Math.random()}` }, "");
  const { entry } = history.state;
  const view = scroller();
  let wanted = places.get(entry);
  const restore = () => wanted === undefined || (view.scrollTop = wanted);
  const drawn = new MutationObserver(restore);
  const settle = () => {
    wanted = undefined;
    drawn.disconnect();
  };
  if (wanted !== undefined) view.dispatchEvent(new Event("placed"));
  drawn.observe(view, { childList: true, subtree: true });
  setTimeout(settle, SETTLE_MILLISECONDS);
  for (const type of ["wheel", "touchmove", "pointerdown", "keydown"]) addEventListener(type, settle, { passive: true, signal });
  signal.addEventListener("abort", () => places.set(entry, wanted ?? view.scrollTop));
}

/** Scroll for a key that was pressed outside the view's scrolling part, as in the question box or the sidebar. */
export function scrollByKey(event) {
  const { key, target } = event;
  const view = target.closest(".panel")?.querySelector(".panel-body") ?? scroller();
  if (!view || event.ctrlKey || event.metaKey || event.altKey || target.closest("select, .recent")) return;
  const page = view.clientHeight * 0.875;
  const isIdle = target.matches("body, main, .panel");
  const steps = {
    ...((!view.contains(target) || target.matches("textarea, input")) && { PageDown: page, PageUp: -page }),
    ...(isIdle && { " ": event.shiftKey ? -page : page, ArrowDown: 40, ArrowUp: -40, Home: -view.scrollHeight, End: view.scrollHeight }),
  };
  if (!steps[key]) return;
  event.preventDefault();
  view.dispatchEvent(new Event("placed"));
  view.scrollBy(0, steps[key]);
}
