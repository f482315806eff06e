// The dialog that asks which move is meant, when wild cards let the picked cards make several.

import { callOf, moveOnTable } from "./cards.js";
import { hideToast } from "./dialogs.js";
import { button, byId, fill, make, styled } from "./dom.js";
import { say } from "./language.js";

const NUMBER_KEYS = 9;
/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** @param {Move} one @param {Move} other */
const isSame = (one, other) => one.kind === other.kind && one.rank === other.rank && String(one.cards) === String(other.cards);

/** @param {Move[]} moves @param {Game} game @param {Move | null} hint @param {(move: Move) => void} onChoice */
export function chooseReading(moves, game, hint, onChoice) {
  const dialog = byId("readings");
  const hinted = moves.findIndex((move) => hint && isSame(move, hint));
  const choices = moves.map((move, at) => {
    const choice = button("", () => {
      dialog.close();
      onChoice(move);
    });
    const key = at < NUMBER_KEYS && make("kbd", "keys", String(at + 1));
    choice.append(make("span", "", key, callOf(move, false), at === hinted && make("small", "", say("hint"))), moveOnTable(move, game.wild));
    return choice;
  });
  const heading = make("div", "row", make("h2", "", say("whichReading")), game.seconds_left !== null && make("span", "clock"));
  const list = styled(make("div", "content list", ...choices), { count: moves[0].cards.length });
  fill(dialog, heading, list, make("div", "buttons", button(say("cancel"), () => dialog.close())));
  /** @param {KeyboardEvent} event */
  dialog.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const focused = choices.findIndex((choice) => choice === document.activeElement);
    if (event.key in STEPS) choices.at((focused + STEPS[event.key]) % choices.length)?.focus();
    else if (/^[1-9]$/.test(event.key)) choices[Number(event.key) - 1]?.click();
    else if (!(event.key === "Enter" && event.repeat)) return; // The Enter that opened the dialog may still be held down.
    event.preventDefault();
  };
  hideToast();
  if (!dialog.open) dialog.showModal();
  choices[Math.max(hinted, 0)].focus();
}
