// The Arrange button. While it is on, the hand is shown in groups, one for each planned move.

import { cardsAsLaid } from "./cards.js";
import { byId, recall, remember } from "./dom.js";

/** Two hands get the same arrangement if they have the same key. @param {number[]} cards @param {Wild} wild */
const keyOf = (cards, wild) => `${[...cards].sort()} ${wild}`;

export class Arranger {
  #isOn = recall("arrange", false);
  /** @type {Game | null} */
  #game = null;
  #shown = ""; // the key of the arrangement on screen
  #asked = "";
  #hand;
  #send;

  /** @param {import("./hand.js").Hand} hand @param {(message: object) => void} send */
  constructor(hand, send) {
    this.#hand = hand;
    this.#send = send;
    byId("arrange").addEventListener("click", () => this.toggle());
  }

  toggle() {
    remember("arrange", (this.#isOn = !this.#isOn));
    this.#forget();
    this.show(this.#game);
  }

  /** The old groups stay on screen until the server has arranged the new hand. @param {Game | null} game */
  show(game) {
    if (game?.deal !== this.#game?.deal) this.#forget();
    this.#game = game;
    const isPlaying = !!game?.hand.length && game.phase !== "over";
    Object.assign(byId("arrange"), { hidden: !isPlaying, ariaPressed: String(this.#isOn) });
    if (!this.#isOn || !isPlaying || keyOf(game.hand, game.wild) === this.#shown) return;
    // A request can be lost with the connection, so it is repeated once in each turn until it is answered.
    if (this.#asked !== String(game.ply)) this.#send({ type: "arrange" });
    this.#asked = String(game.ply);
  }

  /** @param {Arrangement} arrangement */
  receive({ moves, wild }) {
    const groups = moves.map((move) => cardsAsLaid(move, wild).map(({ card }) => card));
    const key = keyOf(groups.flat(), wild);
    if (!this.#isOn || !this.#game || key !== keyOf(this.#game.hand, this.#game.wild)) return;
    this.#shown = key;
    this.#hand.group(groups);
  }

  #forget() {
    this.#shown = this.#asked = "";
    this.#hand.group(null);
  }
}
