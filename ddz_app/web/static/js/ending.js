// The results of a game.

import { spread } from "./cards.js";
import { showPanel } from "./dialogs.js";
import { button, byId, make } from "./dom.js";
import { say } from "./language.js";
import { avatarOf, nameInGame, roleOf, signed, whoWon } from "./seats.js";

const DELAY_MS = 1400; // Long enough to see the last move.

export class Ending {
  #dialog = byId("ending");
  /** @type {State | null} */
  #state = null;
  /** @type {Set<number>} the deals whose results dialog has already opened automatically */
  #announced = new Set();
  #timer = 0;
  #on;

  /** @param {{ getReady: () => void, comeBack: () => void, review: () => void }} on */
  constructor(on) {
    this.#on = on;
  }

  /** @param {State} state @param {boolean} wasWatching whether the page showed this game before */
  follow(state, wasWatching) {
    const { game, players, you } = state;
    /** @param {State | null} each */
    const changeable = (each) => String([each?.game?.save_failed, each?.table_in_play]);
    const hasChanged = changeable(state) !== changeable(this.#state);
    this.#state = state;
    if (!game?.result || players[you].ready) clearTimeout(this.#timer);
    else if (!this.#announced.has(game.deal)) this.#timer = setTimeout(() => this.open(), wasWatching ? DELAY_MS : 0);
    if (game?.result) this.#announced.add(game.deal);
    if (this.#dialog.open && hasChanged) this.open();
  }

  /** The player has left the table, and the next table numbers its deals afresh. */
  forget() {
    this.#state = null;
    this.#announced.clear();
  }

  open() {
    const state = this.#state;
    const game = state?.game;
    if (!state || !game?.result || game.landlord === null) return;
    const { landlord, result } = game;
    const winners = whoWon(result.scores[landlord] > 0, game.players.length);
    const won = result.scores[state.you] > 0;
    const facts = [winners, ...(game.handicap ? [say("handicap", game.handicap)] : []), say("stakeBid", game.bid), say("stakeMultiplier", game.multiplier)];
    const factors = [...result.bombs, ...(result.spring ? [{ kind: "spring", factor: 2 }] : [])];
    const breakdown = make("p", "factors", ...factors.map(({ kind, factor }) => make("span", "", `${say(kind)} ×${factor}`)));
    const rows = game.players.map((player, seat) =>
      make(
        "div",
        seat === state.you && game.dealt_in ? "result yours" : "result",
        avatarOf(player),
        make("div", "", make("strong", "", nameInGame(state, seat)), make("small", "", say(roleOf(seat, landlord)), (game.doubles[seat] ?? 1) > 1 && ` ×${game.doubles[seat]}`), spread(result.hands[seat], game.wild)),
        signed(result.scores[seat]),
      ),
    );
    this.#dialog.classList.toggle("lost", !won);
    const heading = make("h2", "", game.dealt_in ? say(won ? "won" : "lost") : winners);
    const unsaved = (game.practice || game.save_failed) && make("p", "unsaved", say(game.practice ? "unsaved" : "saveFailed"));
    showPanel(this.#dialog, [heading, unsaved, make("p", "", facts.join(" · ")), factors.length > 0 && breakdown, ...rows], [
      !state.players[state.you].ready && nextGameButton(state, this.#on),
      button(say("review"), this.#on.review),
    ]);
  }
}

/** After practice, the table's own game may still be under way. @param {State} state @param {{ getReady: () => void, comeBack: () => void }} on */
export function nextGameButton({ game, table_in_play }, on) {
  return table_in_play ? button(say("backToTable"), on.comeBack, "gold") : button(say(game ? "again" : "start"), on.getReady, "gold");
}
