// The parts of the table that only show the state: players, their moves, the bottom, scores, the counter.

import { cardBack, cardFace, highestFirst, moveOnTable, shortRank, wildFace } from "./cards.js";
import { art, byId, make, refill } from "./dom.js";
import { say } from "./language.js";
import { nameOfOffer } from "./offers.js";

export const FEW_CARDS = 2; // A player with this many cards to go, or fewer, is highlighted.
const PLACES = ["own", "right", "left"]; // Play goes counter-clockwise. Two players take the first two places.

/** @param {Identity[]} players @param {number} seat @param {number | null} you */
export function nameOf(players, seat, you) {
  const player = players[seat];
  if (player.brain !== null) return say(`robot${seat}`);
  return player.name || (seat === you ? say("you") : say("guest", seat + 1));
}

/** The name of the player who was dealt into a seat, even if someone else sits there now. @param {State} state @param {number} seat */
export function nameInGame({ game, players, you }, seat) {
  return game ? nameOf(game.players, seat, game.dealt_in ? you : null) : nameOf(players, seat, you);
}

/** Who holds each seat's cards now. @param {State} state */
export const cardHolders = ({ players }) => players.map((player) => player.stand_in ?? player);

/** Between games, the rules that a player agrees to by getting ready. @param {State} state */
export const rulesOnShow = ({ game, next_rules }) => (game && (game.practice || !game.result) ? game.rules : next_rules);

/** @param {number} seat @param {number} landlord */
export const roleOf = (seat, landlord) => (seat === landlord ? "landlord" : "farmer");

/** @param {boolean} landlordWon @param {number} seats */
export const whoWon = (landlordWon, seats) => say(landlordWon ? "landlordWins" : seats === 2 ? "farmerWins" : "farmersWin");

/** @param {Identity} player */
export const avatarOf = (player) => art(player.avatar, player.brain === null ? "avatar" : "avatar robot");

/** @param {number} score */
export const signed = (score) => make("b", score > 0 ? "plus" : score < 0 ? "minus" : "", score > 0 ? `+${score}` : `${score}`);

/** @param {State} state */
export function showTable(state) {
  const { game } = state;
  const wild = game?.wild ?? null;
  const seats = state.players.length;
  byId("table").classList.toggle("for-two", seats === 2);
  showHandicap(game);
  PLACES.forEach((place, offset) => {
    if (offset >= seats) {
      for (const part of ["seat", "shown"]) refill(byId(`${part}-${place}`), null, () => []);
      return;
    }
    const seat = (state.you + offset) % seats;
    showPlayer(byId(`seat-${place}`), state, seat);
    const acting = game?.turn === seat;
    const move = acting ? null : game?.shown[seat];
    const timed = acting && offset > 0 && game.seconds_left !== null;
    const stuck = acting && offset === 0 && game.phase === "playing" && game.can_pass && !game.can_play;
    refill(byId(`shown-${place}`), [move, wild, timed, stuck], () => [
      stuck && make("p", "", say("cannotBeat")),
      timed && make("span", "clock"),
      !!move && moveOnTable(move, wild, game?.phase === "bidding"),
    ]);
  });
  refill(byId("bottom"), [game?.bottom, wild], () => {
    return game?.bottom.length ? highestFirst(game.bottom, wild).map((card) => cardFace(card, wild)) : [0, 1, 2].map(cardBack);
  });
  byId("wild").hidden = !game?.rules.options.wild_cards;
  refill(byId("wild"), wild, () => [wild ? wildFace(wild) : make("span", "card wild undrawn", "?"), make("small", "", say("wild"))]);
  const practising = !!game?.practice;
  byId("come-back").hidden = !practising;
  byId("table").classList.toggle("practice", practising);
  byId("rules-in-force").textContent = nameOfOffer("rules", rulesOnShow(state).name);
  const totals = () => state.players.map((player, seat) => make("div", "", make("span", "", nameInGame(state, seat)), signed(player.total)));
  refill(byId("scores"), [state.players, game?.players, game?.dealt_in, game?.bid, game?.multiplier, practising], () => [
    make("div", "stake", make("span", "", say("stakeBid", game?.bid || "–")), make("span", "", say("stakeMultiplier", game?.multiplier ?? 1))),
    ...(practising ? [make("p", "unsaved", say("notSaved"))] : totals()),
  ]);
  const { ranks } = game?.rules ?? state.next_rules;
  refill(byId("counter"), [game?.unseen, wild, ranks], () =>
    [...ranks].reverse().map((rank) => {
      const count = (game?.unseen ?? "").split(rank).length - 1;
      const column = make("div", count ? "" : "none", shortRank(rank), make("b", "", String(count)));
      column.classList.toggle("wild", rank === wild);
      return column;
    }),
  );
}

/** During the auction, this shows the handicap that either player would get as the farmer. @param {Game | null} game */
function showHandicap(game) {
  const handicap = game?.handicap;
  const toGo = handicap && (game.landlord === null ? game.cards_left[0] - handicap : game.cards_to_go[1 - game.landlord]);
  byId("handicap").classList.toggle("low", !!toGo && toGo <= FEW_CARDS);
  refill(byId("handicap"), [handicap, toGo], () => [make("strong", "", say("handicap", handicap ?? "–")), make("span", "", say("farmerToGo", toGo ?? "–"))]);
}

/** What is said below a seat's name. @param {State} state @param {number} seat */
function statusOf({ players, host, game, you }, seat) {
  const player = players[seat];
  if (player.brain !== null) return [nameOfOffer("brain", player.brain)];
  if (player.stand_in && !game?.result) {
    const next = seat === you ? say("youAreNext") : say("isNext", nameOf(players, seat, you));
    return seat === host ? [next, say("host")] : [next];
  }
  const hasGuests = players.filter((each) => each.brain === null).length > 1;
  const flag = (player.away && "away") || (player.practising && "practising") || (player.idle && "idle") || (player.auto && "auto") || (player.ready && "ready");
  return [hasGuests && seat === host && "host", flag].flatMap((key) => (key ? [say(key)] : []));
}

/**
 * A person who sat down after the deal is shown only once the game is over, without the role and the cards of
 * the robot that played their seat.
 * @param {HTMLElement} element @param {State} state @param {number} seat
 */
function showPlayer(element, state, seat) {
  const players = state.game?.result ? state.players : cardHolders(state);
  const player = players[seat];
  const game = state.game?.result && state.players[seat].stand_in ? null : state.game;
  const role = game && game.landlord !== null && roleOf(seat, game.landlord);
  const left = game && seat !== state.you ? game.cards_left[seat] : 0;
  const toGo = game?.cards_to_go[seat] ?? 0;
  element.classList.toggle("acting", game?.turn === seat);
  element.classList.toggle("away", player.brain === null && state.players[seat].away);
  const factor = game?.doubles[seat] ?? 1;
  const stake = game && role && game.rules.options.doubling !== "none" ? say("ownStake", game.stakes[seat]) : "";
  const status = statusOf(state, seat).join(" · ");
  refill(element, [player, role, left, toGo, factor, stake, status, seat, state.you], () => [
    make(
      "div",
      "portrait-frame",
      avatarOf(player),
      role && art(role, "hat"),
      left > 0 && make("div", toGo > 0 && toGo <= FEW_CARDS ? "pile low" : "pile", cardBack(), make("strong", "", String(left))),
    ),
    role && make("span", `badge ${role}`, say(role), factor > 1 && ` ×${factor}`),
    make("span", "name", nameOf(players, seat, state.you)),
    make("span", "status", make("b", "", stake), stake && status && " · ", status),
  ]);
}
