// What a player is told before the next deal: that the scores will start again, or that the others are waiting.

import { showPanel } from "./dialogs.js";
import { button, byId, make } from "./dom.js";
import { say } from "./language.js";
import { sounds } from "./sound.js";

/** @param {State} state */
export const restartOfScores = ({ scores_restart, next_rules }) => say(`restart.${scores_restart}`, Number(next_rules.options.players));

/** The warning is a dialog, so that it also shows over a review or a practice game. @param {State} state @param {() => void} getReady */
export function showWarning({ warned, table_in_play }, getReady) {
  const dialog = byId("warning");
  if (!warned) return dialog.close();
  const ready = () => {
    dialog.close();
    getReady();
  };
  showPanel(dialog, [make("p", "", say(table_in_play ? "warnedToMove" : "warnedToGetReady"))], [!table_in_play && button(say("imReady"), ready, "gold")]);
  sounds.warning();
}
