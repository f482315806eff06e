// The keys for picking and playing cards, which the table and the puzzles share.

/**
 * The arrows and Esc work on the hand. `actions` has the other keys, by their names in lower case.
 * @param {HTMLElement} screen the keys do nothing while it is hidden, or under a dialog
 * @param {import("./hand.js").Hand} hand
 * @param {Record<string, () => unknown>} actions
 */
export function listenToKeys(screen, hand, actions) {
  /** @type {Record<string, () => unknown>} */
  const keys = { arrowleft: () => hand.moveFocus(-1), arrowright: () => hand.moveFocus(1), escape: () => hand.pick([]), ...actions };
  addEventListener("keydown", (event) => {
    if (screen.hidden || document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = event.target instanceof HTMLElement && event.target.matches("button:not(.card), a") ? event.target : null;
    const action = keys[event.key.toLowerCase()];
    if (!action || (control && event.key === "Enter")) return;
    event.preventDefault();
    control?.blur(); // The next Enter should play cards, not press this control.
    action();
  });
}
