import { spread } from "./cards.js";
import { button, byId, fill, make } from "./dom.js";
import { say } from "./language.js";
import { avatarOf, nameOf, roleOf, signed } from "./seats.js";

/** @param {State} state @param {(message: object) => void} send */
export function showEnding(state, send) {
  const { game } = state;
  if (!game?.result || game.landlord === null) return;
  const { landlord, result } = game;
  const dialog = byId("ending");
  const winners = say(result.scores[landlord] > 0 ? "landlordWins" : "farmersWin");
  const won = result.scores[state.you] > 0;
  const facts = [winners, say("stakeBid", game.bid), say("stakeMultiplier", game.multiplier), ...(result.spring ? [say("spring")] : [])];
  const rows = state.players.map((player, seat) =>
    make(
      "div",
      seat === state.you ? "result yours" : "result",
      avatarOf(player),
      make("div", "", make("strong", "", nameOf(state, seat)), make("small", "", say(roleOf(seat, landlord))), spread(result.hands[seat])),
      signed(result.scores[seat]),
    ),
  );
  const again = () => {
    dialog.close();
    send({ type: "ready" });
  };
  dialog.classList.toggle("lost", !won);
  fill(
    dialog,
    make("h2", "", game.dealt_in ? say(won ? "won" : "lost") : winners),
    make("p", "", facts.join(" · ")),
    ...rows,
    make(
      "div",
      "buttons",
      button(say("again"), again, "gold"),
      button(say("review"), () => send({ type: "review" })),
      button(say("close"), () => dialog.close()),
    ),
  );
  dialog.showModal();
}
