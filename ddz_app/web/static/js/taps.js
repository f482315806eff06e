// The second tap of a double tap is ignored if it lands on a button that appeared after the first tap.
// It is also ignored on a switch, where it would undo the first tap.

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PIXELS = 40;
const SWITCHES = "[aria-pressed], .language";

/** @type {{ time: number, x: number, y: number, target: Element, buttons: Set<Element> } | null} */
let last = null;

/** @param {MouseEvent} event */
function onClick(event) {
  const target = event.target instanceof Element ? event.target.closest("button:not(.card), a") : null;
  if (!(target instanceof HTMLElement) || event.detail === 0) return; // A key or a screen reader gives 0.
  const isSecond = last && event.timeStamp - last.time < DOUBLE_TAP_MS && Math.hypot(event.x - last.x, event.y - last.y) < DOUBLE_TAP_PIXELS;
  target.blur(); // Otherwise Enter would press it again.
  if (isSecond && (!last?.buttons.has(target) || (target === last.target && target.matches(SWITCHES)))) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  const within = target.closest("dialog") ?? document;
  const shown = [...within.querySelectorAll("button, a")].filter((each) => each.getClientRects().length);
  last = { time: event.timeStamp, x: event.x, y: event.y, target, buttons: new Set(shown) };
}

addEventListener("click", onClick, { capture: true });
