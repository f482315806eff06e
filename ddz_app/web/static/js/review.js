// A finished game step by step, all hands open. Marks show where the policy would have played otherwise.

import { moveOnTable, spread } from "./cards.js";
import { button, byId, fill, make } from "./dom.js";
import { percent, say } from "./language.js";
import { nameOf, roleOf } from "./seats.js";

/** @param {Review} review @param {State} state */
export function showReview(review, state) {
  const { steps } = review;
  const dialog = byId("review");
  const board = make("div");
  let at = 0;

  /** @param {number} to */
  const go = (to) => {
    at = Math.max(0, Math.min(steps.length - 1, to));
    fill(board, make("h2", "", say("step", at + 1, steps.length)), ...stepParts(steps[at], review, state));
    marks.forEach((mark, index) => (mark.ariaCurrent = String(index === at)));
  };
  const nextMark = () => {
    const later = steps.findIndex((step, index) => index > at && step.better);
    go(later >= 0 ? later : steps.findIndex((step) => step.better));
  };
  const marks = steps.map((step, index) => {
    const mark = button("", () => go(index), step.better ? "differs" : "");
    mark.ariaLabel = say("step", index + 1, steps.length);
    mark.tabIndex = -1;
    return mark;
  });

  fill(
    dialog,
    board,
    make("div", "timeline", ...marks),
    make(
      "div",
      "buttons",
      button(say("previous"), () => go(at - 1)),
      button(say("next"), () => go(at + 1)),
      button(say("nextMark"), nextMark, "gold", !steps.some((step) => step.better)),
      button(say("download"), () => download(review.record)),
      button(say("close"), () => dialog.close()),
    ),
  );
  /** @param {KeyboardEvent} event */
  dialog.onkeydown = (event) => go(at + Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft"));
  go(0);
  dialog.showModal();
}

/** @param {Step} step @param {Review} review @param {State} state */
function stepParts({ hands, bidding, turn, better }, review, state) {
  const lines = hands.map((hand, seat) =>
    make(
      "div",
      seat === turn.seat ? "line acting" : "line",
      make("div", "", make("strong", "", nameOf(state, seat)), !bidding && make("small", "", say(roleOf(seat, review.landlord)))),
      spread(hand, seat === turn.seat ? turn.cards : []),
    ),
  );
  const chosen = make("div", "", make("p", "", say("played", nameOf(state, turn.seat), percent(turn.preference))), moveOnTable(turn, bidding));
  const verdict = better
    ? make("div", "differs", make("p", "", say("wouldPlay", percent(better.preference))), moveOnTable(better, bidding))
    : make("p", "plus", say("agrees"));
  return [...lines, make("div", "verdict", chosen, verdict)];
}

/** @param {string} record */
function download(record) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`${record}\n`], { type: "application/jsonl" }));
  link.download = "game.jsonl";
  link.click();
  URL.revokeObjectURL(link.href);
}
