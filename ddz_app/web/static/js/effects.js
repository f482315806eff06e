// What is seen and heard when the game moves on.

import { callOf, cardBack, spokenRank, wildFace } from "./cards.js";
import { toast } from "./dialogs.js";
import { art, byId, make, styled } from "./dom.js";
import { say } from "./language.js";
import { FEW_CARDS, cardHolders, nameOf } from "./seats.js";
import { sounds, speak } from "./sound.js";

const SHOW_MS = 1900;

/** @param {string} name @param {...(Node | false)} parts */
function show(name, ...parts) {
  const effect = byId("effects").appendChild(make("div", `effect ${name.replace(" ", "-")}`, ...parts));
  setTimeout(() => effect.remove(), SHOW_MS);
}

/** @param {string} name */
function flourish(name) {
  const look = name.endsWith("bomb") ? "bomb" : name;
  show(look, make("i"), ["bomb", "rocket", "plane"].includes(look) && art(look), make("strong", "", say(name)));
  (["bomb", "rocket"].includes(look) ? sounds.blast : sounds.sweep)();
}

/** @param {string} wild */
function drawWild(wild) {
  show("drawing", wildFace(wild), make("strong", "", say("wild")));
  sounds.sweep();
}

/** @param {Game | null} before @param {State} state @param {Game} game */
export function perform(before, state, game) {
  if (game.deal !== before?.deal) {
    show("dealing", ...Array.from({ length: 34 }, (_, order) => styled(cardBack(), { order, side: order % (game.players.length - 1) ? -1 : 1 })));
    sounds.deal();
    if (before?.phase === "bidding" && game.ply > 1) toast(say("redeal"));
  } else if (game.latest && game.ply !== before.ply) {
    const move = game.latest;
    const toGo = game.cards_to_go[move.seat];
    const isLow = move.cards.length > 0 && toGo > 0 && toGo <= FEW_CARDS;
    const isSpared = toGo < game.cards_left[move.seat];
    const drawn = !before.wild && game.wild;
    const news = drawn ? say("wildIs", spokenRank(drawn)) : isLow && say(isSpared ? `toGo${toGo}` : `left${toGo}`);
    const call = callOf(move, before.phase === "bidding") + (news ? `. ${news}` : "");
    const holders = cardHolders(state);
    speak(call, holders[move.seat].avatar === "female");
    byId("announcer").textContent = `${nameOf(holders, move.seat, state.you)}: ${call}. ${game.dealt_in && game.turn === state.you ? say("yourTurn") : ""}`;
    if (game.timed_out) toast(say("timedOut", callOf(move, before.phase === "bidding")));
    if (move.cards.length) sounds.play();
    if (isLow) sounds.warning();
    if (drawn) drawWild(drawn);
    const special = game.result?.spring ? "spring" : move.kind.match(/^(rocket$|.*bomb|plane|straight|pair chain)/)?.[0];
    if (special) flourish(special);
    if (game.result && game.dealt_in) (game.result.scores[state.you] > 0 ? sounds.win : sounds.lose)();
  }
}
