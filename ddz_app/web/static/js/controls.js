// What the player can do now: the buttons, their keys, hints and the clock.

import { Arranger } from "./arrange.js";
import { callOf, rankOf } from "./cards.js";
import { confirmFirst, toast } from "./dialogs.js";
import { button, byId, make, refill } from "./dom.js";
import { nextGameButton } from "./ending.js";
import { Hand } from "./hand.js";
import { listenToKeys } from "./keys.js";
import { say } from "./language.js";
import { chooseReading } from "./readings.js";
import { nameOf } from "./seats.js";

const URGENT_SECONDS = 5;

/** @param {Game} game */
const refusalOf = (game) => say(game.words.length ? `no ${game.words[0]}` : "noBid");

export class Controls {
  hand = new Hand(byId("hand"));
  arranger;
  /** @type {State | null} */
  #state = null;
  /** @type {Hints | null} */
  #hints = null;
  #hintsShown = 0;
  /** @type {Move | null} the hint that was shown last */
  #hinted = null;
  #deadline = 0;
  #send;
  #on;

  /** @param {(message: object) => void} send @param {{ getReady: () => void, comeBack: () => void, showResults: () => void }} on */
  constructor(send, on) {
    this.#send = send;
    this.#on = on;
    this.arranger = new Arranger(this.hand, send);
    byId("auto").addEventListener("click", () => send({ type: "auto", on: !this.#me?.auto }));
    byId("table").addEventListener("click", (/** @type {MouseEvent} */ event) => {
      if (event.target instanceof Element && event.target.matches("#table, .shown, .actions")) this.hand.pick([]);
    });
    listenToKeys(byId("table"), this.hand, {
      enter: () => this.#play(),
      p: () => this.#act({}),
      h: () => this.#hint(),
      a: () => this.arranger.toggle(),
      ...Object.fromEntries([1, 2, 3].map((key) => [key, () => this.#bid(key)])),
    });
    addEventListener("close", () => this.#takeKeysBack(), { capture: true });
    setInterval(() => this.#tick(), 200);
  }

  get #me() {
    return this.#state?.players[this.#state.you];
  }

  /** The game, if it is this player's move. */
  get #myTurn() {
    const game = this.#state?.game;
    return game?.dealt_in && game.turn === this.#state?.you ? game : null;
  }

  /** The names of the idle people whom this player may stop waiting for. */
  get #holdingUp() {
    const state = this.#state;
    if (!state || this.#me?.idle || !(state.table_in_play || this.#me?.ready)) return [];
    return state.players.flatMap((player, seat) => (player.idle ? [nameOf(state.players, seat, state.you)] : []));
  }

  /** @param {State} state */
  show(state) {
    const { game } = state;
    const newDeal = game?.deal !== this.#state?.game?.deal;
    const newTurn = newDeal || game?.ply !== this.#state?.game?.ply;
    if (newTurn) {
      this.#hints = this.#hinted = null;
      byId("readings").close();
    }
    if (state !== this.#state) this.#deadline = performance.now() + 1000 * (game?.seconds_left ?? 0);
    const passed = newTurn && game?.latest?.seat === state.you && !game.latest.cards.length;
    if (passed) this.hand.pick([]);
    this.#state = state;
    this.hand.show(game?.hand ?? [], newDeal, game?.wild);
    this.arranger.show(game);
    byId("auto").hidden = !game?.dealt_in || game.phase === "over";
    byId("auto").ariaPressed = String(this.#me?.auto);
    const idle = this.#holdingUp;
    const situation = [game?.phase, game?.dealt_in, this.#myTurn?.ply, this.#myTurn?.seconds_left === null, this.#me, idle, game?.deal, state.table_in_play];
    const goOn = () => button(say("goOn", idle.join(say("and"))), () => this.#goOn(), "gold wide");
    refill(byId("actions"), situation, () => (idle.length ? [goOn()] : this.#buttons(state)));
    this.#tick();
  }

  /** Between games, going on without an idle person frees their seat, which clears the running scores. */
  #goOn() {
    const state = this.#state;
    const goOn = () => this.#send({ type: "go_on" });
    const clearsScores = state && !state.table_in_play && !state.scores_restart && state.players.some((player) => player.total);
    if (clearsScores) confirmFirst(say("restart.goOn"), say("start"), goOn);
    else goOn();
  }

  /** @param {Hints} hints */
  receiveHints(hints) {
    if (hints.ply !== this.#myTurn?.ply) return;
    this.#hints = hints;
    this.#hintsShown = 0;
    this.#hint();
  }

  /** @param {Readings} readings */
  receiveReadings({ ply, moves }) {
    const game = this.#myTurn;
    if (ply !== game?.ply) return;
    chooseReading(moves, game, this.#hinted, ({ cards, kind, rank }) => this.#act({ cards, reading: { kind, rank } }));
    this.#tick();
  }

  /** @param {State} state */
  #buttons(state) {
    const { game } = state;
    if (!game || game.phase === "over") {
      if (this.#me?.ready) return [make("p", "", say("waiting"))];
      return [!!game && button(say("results"), this.#on.showResults), nextGameButton(state, this.#on)];
    }
    if (!game.dealt_in) return [make("p", "", say("nextDeal"))];
    if (this.#me?.auto) return [button(say("takeBack"), () => this.#send({ type: "auto", on: false }))];
    if (!this.#myTurn) return [];
    const clock = game.seconds_left !== null && make("span", "clock");
    const hint = button(say("hint"), () => this.#hint());
    if (game.phase !== "playing") {
      const offers = this.#offers(game).map(({ label, move }) => button(label, () => this.#act(move), "gold"));
      return [button(refusalOf(game), () => this.#act({})), clock, hint, ...offers];
    }
    return [
      button(say("pass"), () => this.#act({}), "", !game.can_pass),
      clock,
      button(say("clear"), () => this.hand.pick([])),
      hint,
      button(say("play"), () => this.#play(), "gold"),
    ];
  }

  /** The bids, calls and doubles on offer, each with its key. @param {Game} game */
  #offers(game) {
    return [
      ...game.bids.map((bid) => ({ key: bid, label: say("bid", bid), move: { bid } })),
      ...game.words.map((word, at) => ({ key: at + 1, label: say(word), move: { word } })),
    ];
  }

  /** @param {{ bid?: number, word?: string, cards?: number[], reading?: { kind: string, rank: string } }} move */
  #act(move) {
    if (this.#myTurn) this.#send({ type: "act", ply: this.#myTurn.ply, ...move });
  }

  #play() {
    if (this.#myTurn?.phase !== "playing") return;
    if (this.hand.picked.length) this.#act({ cards: this.hand.picked });
    else toast(say("pickCards"));
  }

  /** Each press offers the policy's next best move. */
  #hint() {
    if (!this.#myTurn) return;
    if (!this.#hints) return this.#send({ type: "hint" });
    const move = this.#hints.moves[this.#hintsShown++ % this.#hints.moves.length];
    this.#hinted = move;
    this.hand.pick(move.cards);
    if (this.#myTurn.phase !== "playing") toast(say("hintIs", move.kind === "pass" ? refusalOf(this.#myTurn) : callOf(move, true)));
    else if (!move.cards.length) toast(say("hintIsPass"));
    else if (move.cards.some((card) => rankOf(card) === this.#myTurn?.wild)) toast(say("hintIs", callOf(move, false)));
  }

  /** @param {number} key */
  #bid(key) {
    const offer = this.#myTurn && this.#offers(this.#myTurn).find((each) => each.key === key);
    if (offer) this.#act(offer.move);
  }

  /** A closing dialog focuses the button that opened it, so Space and Enter would open it again. This undoes that. */
  #takeKeysBack() {
    const focused = document.activeElement;
    const isFree = this.#state?.game?.result === null && !document.querySelector("dialog[open]");
    if (isFree && focused instanceof HTMLElement && !focused.matches(".card")) focused.blur();
  }

  #tick() {
    const left = Math.min((this.#deadline - performance.now()) / 1000, this.#state?.game?.turn_seconds ?? 0);
    const seconds = Math.max(0, Math.ceil(left));
    for (const clock of document.querySelectorAll(".clock")) {
      clock.textContent = String(seconds);
      clock.classList.toggle("urgent", seconds <= URGENT_SECONDS);
    }
  }
}
