// The review: a game step by step with all hands open. One seat's mistakes are listed as the server finds them.

import { callOf, moveOnTable, shortRank, spread, takeCards } from "./cards.js";
import { nameInCast } from "./cast.js";
import { showPanel } from "./dialogs.js";
import { button, byId, make, pause, refill } from "./dom.js";
import { Graph } from "./graph.js";
import { RETRY_MS, request } from "./http.js";
import { percent, say } from "./language.js";
import { roleOf } from "./seats.js";

/** @type {AbortController | null} */
let analysing = null;
/** @type {ReviewDialog | null} */
let latest = null;

// This listens on the window, since a click can leave the focus outside the dialog.
addEventListener("keydown", (event) => {
  const onTop = [...document.querySelectorAll("dialog[open]")].at(-1) === byId("review");
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!onTop || !by || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault(); // Otherwise the key would also change the selected seat.
  latest?.step(by);
});

/** @param {Review} review @param {(resume: Resumption) => void} playOn */
export function showReview(review, playOn) {
  if (review.steps.length) (latest = new ReviewDialog(review, playOn)).open();
}

/** The seats that were dealt cards. @param {Review} review */
const seatsOf = ({ steps }) => steps[0].hands.flatMap((hand, seat) => (hand.length ? [seat] : []));

/** The seat to show first: the viewer's own, or else a person's. The landlord's is preferred. @param {Review} review */
function firstSeat(review) {
  const seats = [review.landlord ?? 0, ...seatsOf(review)];
  return review.seat ?? seats.find((seat) => !review.robots.includes(seat)) ?? seats[0];
}

/** @param {number} points */
const withSign = (points) => `${points < -0.05 ? "−" : "+"}${Math.abs(points).toFixed(1)}`;

/** A figure from the solver has no interval. @param {Value} value */
const pointsOf = ({ score, score_ci }) => withSign(score) + (score_ci >= 0.05 ? `\u00a0±\u00a0${score_ci.toFixed(1)}` : "");

/** What a mistake lost. @param {Value} value */
function lossOf({ cost, score_cost, loses_chances }) {
  const losses = [loses_chances && `−${percent(cost)}`, score_cost > 0.05 && say("points", withSign(-score_cost))];
  return losses.filter(Boolean).join(" · ");
}

class ReviewDialog {
  #review;
  #playOn;
  #seat;
  #at = 0;
  /** @type {Map<number, Cost>} by step */
  #costs = new Map();
  #failing = false;
  #graph;
  #status = make("p", "note status");
  #mistakes = make("div", "mistakes");
  #board = make("div", "board");

  /** @param {Review} review @param {(resume: Resumption) => void} playOn */
  constructor(review, playOn) {
    this.#review = review;
    this.#playOn = playOn;
    this.#seat = firstSeat(review);
    this.#graph = new Graph(review.steps.length, (step) => this.#go(step));
  }

  open() {
    const { record, can_play_on } = this.#review;
    const dialog = byId("review");
    const seats = document.createElement("select");
    seats.append(...seatsOf(this.#review).map((seat) => new Option(this.#nameOf(seat), String(seat))));
    seats.value = String(this.#seat);
    seats.onchange = () => {
      this.#seat = Number(seats.value);
      this.#analyse();
    };
    const heading = make("label", "row", make("strong", "", say("chanceOfWinning")), seats);
    const summary = make("div", "summary", heading, this.#graph.element, this.#status, this.#mistakes);
    const withoutNames = JSON.stringify({ ...JSON.parse(record), players: [] });
    showPanel(dialog, [summary, this.#board], [
      button(say("previous"), () => this.step(-1)),
      button(say("next"), () => this.step(1)),
      can_play_on && button(say("playOn"), () => this.#playOn({ record: withoutNames, turn: this.#at, seat: this.#seat }), "gold"),
      button(say("download"), () => download(record)),
    ]);
    dialog.onclose = () => dialog.open || analysing?.abort();
    this.#analyse();
  }

  /** @param {number} by */
  step(by) {
    this.#go(this.#at + by);
  }

  /** The steps at which the chosen seat had a choice, bids and doublings included. */
  get #choices() {
    return this.#review.steps.flatMap((step, at) => (step.has_choice && step.turn.seat === this.#seat ? [at] : []));
  }

  async #analyse() {
    analysing?.abort();
    const { signal } = (analysing = new AbortController());
    this.#failing = false;
    this.#draw();
    const waiting = this.#choices.filter((at) => !this.#costs.has(at));
    for (const turn of waiting) {
      /** @type {Cost | null} */
      const cost = await request("/review/cost", { record: this.#review.record, turn }, signal).catch(() => null);
      if (signal.aborted) return;
      if (cost) this.#costs.set(turn, cost);
      else waiting.push(turn); // It is tried again last, so that it cannot hold up the others.
      this.#failing = !cost;
      this.#draw();
      if (!cost) await pause(RETRY_MS);
    }
  }

  /** @param {number} to */
  #go(to) {
    this.#at = Math.max(0, Math.min(this.#review.steps.length - 1, to));
    this.#draw();
  }

  #draw() {
    const { steps, scores } = this.#review;
    const known = this.#choices.flatMap((step) => {
      const value = this.#costs.get(step)?.played;
      return value ? [{ step, value, chance: value.win_chance, mistake: value.mistake && !steps[step].unchosen }] : [];
    });
    const done = known.length === this.#choices.length;
    const end = done && scores ? [{ step: steps.length, chance: Number(scores[this.#seat] > 0), mistake: false }] : [];
    this.#graph.draw([...known, ...end], this.#at);

    const mistakes = known.filter((each) => each.mistake).sort((a, b) => b.value.score_cost - a.value.score_cost);
    const progress = done ? say(mistakes.length ? "mistakes" : "noMistakes") : say("analysing", known.length, this.#choices.length);
    this.#status.textContent = this.#failing ? say("analysingAgain") : progress;
    refill(this.#mistakes, mistakes, () =>
      mistakes.map(({ step, value }) => {
        const pick = () => {
          this.#go(step);
          this.#board.scrollIntoView({ block: "nearest" });
        };
        return button(say("mistake", step + 1, callOf(steps[step].turn, steps[step].bidding), lossOf(value)), pick);
      }),
    );
    mistakes.forEach(({ step }, at) => (this.#mistakes.children[at].ariaCurrent = String(step === this.#at)));
    refill(this.#board, [this.#at, this.#costs.get(this.#at)], () => this.#stepParts());
  }

  #stepParts() {
    const { steps, landlord } = this.#review;
    const { hands, phase, bidding, wild, handicap, cards_to_go, turn } = steps[this.#at];
    const lines = hands.map((hand, seat) => {
      const role = phase !== "bidding" && landlord !== null && make("small", "", say(roleOf(seat, landlord)));
      const toGo = role && handicap !== null && seat !== landlord && make("small", "", `${say("handicap", handicap)} · ${say("toGo", cards_to_go[seat])}`);
      const who = make("div", "", make("strong", "", this.#nameOf(seat)), role, toGo);
      return hand.length > 0 && make("div", seat === turn.seat ? "line acting" : "line", who, spread(hand, wild, seat === turn.seat ? turn.cards : []));
    });
    const caption = make("p", "", say("played", this.#at + 1, steps.length, this.#nameOf(turn.seat)), wild && make("small", "", `${say("wild")} ${shortRank(wild)}`));
    const played = make("div", "", caption, moveOnTable(turn, wild, bidding));
    return [this.#toBeat(), make("div", "verdict", played, this.#verdict()), ...lines];
  }

  #toBeat() {
    const { bidding, handicap, to_beat, wild } = this.#review.steps[this.#at];
    if (bidding) return make("div", "to-beat", handicap !== null && make("p", "", say("handicap", handicap)));
    if (!to_beat) return make("div", "to-beat", make("p", "note", say("leads")));
    return make("div", "to-beat", make("p", "note", say("toBeat", this.#nameOf(to_beat.seat))), make("div", "shown", moveOnTable(to_beat, wild)));
  }

  #verdict() {
    const { hands, bidding, wild, turn, unchosen } = this.#review.steps[this.#at];
    const cost = this.#costs.get(this.#at);
    if (unchosen) return make("p", "note", say("unchosen"));
    if (!cost) return false;
    const { played, best, best_move, decided } = cost;
    const outcome = decided ? `${say(`decided.${decided}`)} ` : "";
    if (!played.mistake) {
      if (decided) return make("p", "", outcome + say("noPointsLost"));
      return make("p", "plus", bidding ? say("soundBid", pointsOf(played)) : say("sound", percent(played.win_chance), withSign(played.score)));
    }
    const reason = played.loses_chances
      ? say("better", percent(best.win_chance), percent(played.win_chance))
      : say("betterPoints", pointsOf(best), pointsOf(played));
    const cards = takeCards(best_move.ranks, hands[turn.seat]);
    return make("div", "differs", make("p", "", outcome + reason), moveOnTable({ ...best_move, cards }, wild, bidding));
  }

  /** @param {number} seat */
  #nameOf(seat) {
    return nameInCast(this.#review, seat);
  }
}

/** @param {string} record */
function download(record) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`${record}\n`], { type: "application/jsonl" }));
  link.download = "game.jsonl";
  link.click();
  URL.revokeObjectURL(link.href);
}
