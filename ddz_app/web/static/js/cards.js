import { art, make, styled } from "./dom.js";
import { say } from "./language.js";
import { WORDS } from "./words.js";

export const RANKS = "3456789TJQKA2BR";
const SUITS = ["diamond", "club", "heart", "spade"];
/** @type {Record<string, string>} */
const PORTRAITS = { J: "jack", Q: "queen", K: "king" };
const SMALL_JOKER = 52;

/** @param {number} card */
export const rankOf = (card) => RANKS[card < SMALL_JOKER ? card >> 2 : card - 39];

/** Take one card from the hand for each of these ranks. @param {string} ranks @param {number[]} hand */
export function takeCards(ranks, hand) {
  const left = [...hand];
  return [...ranks].flatMap((rank) => left.splice(left.findIndex((card) => rankOf(card) === rank), 1));
}

/** @param {string} rank */
export const shortRank = (rank) => (`short${rank}` in WORDS ? say(`short${rank}`) : rank.replace("T", "10"));

/** @param {string} rank */
export const spokenRank = (rank) => (`rank${rank}` in WORDS ? say(`rank${rank}`) : shortRank(rank));

/** @param {number} card @param {Wild} wild @param {string} shownAs the rank that it stands for */
export function cardName(card, wild = null, shownAs = rankOf(card)) {
  const rank = rankOf(card);
  const name = card < SMALL_JOKER ? `${spokenRank(rank)} ${say(SUITS[card % 4])}` : spokenRank(rank);
  return rank === wild ? say(shownAs === rank ? "wildCard" : "wildCardAs", name, spokenRank(shownAs)) : name;
}

/** @param {string} rank */
const cornerOf = (rank) => make("b", rank === "T" ? "ten" : "", shortRank(rank));

/** A wild card has a star for its suit. If it stands for another rank, its own rank is written small. @param {string} wild */
export function wildFace(wild, shownAs = wild, tag = "span") {
  return make(tag, "card wild", cornerOf(shownAs), art("star", "pip"), shownAs !== wild && make("s", "", shortRank(wild)), art("star", "face"));
}

/** @param {number} card @param {string} tag */
function naturalFace(card, tag) {
  const rank = rankOf(card);
  const suit = SUITS[card % 4];
  const element = make(tag, "card");
  if (card >= SMALL_JOKER) {
    element.append(make("b", "word", [..."JOKER"].join("\n")), art("joker", "jester"), art("joker", "face portrait"));
  } else {
    const face = rank in PORTRAITS ? art(PORTRAITS[rank], "face portrait") : art(suit, "face");
    element.append(cornerOf(rank), art(suit, "pip"), face);
  }
  element.classList.toggle("red", card < SMALL_JOKER ? card % 2 === 0 : rank === "R");
  return element;
}

/** @param {number} card @param {Wild} wild */
export function cardFace(card, wild = null, { shownAs = rankOf(card), tag = "span" } = {}) {
  const element = rankOf(card) === wild ? wildFace(wild, shownAs, tag) : naturalFace(card, tag);
  element.dataset.card = String(card);
  element.ariaLabel = cardName(card, wild, shownAs);
  if (tag === "span") element.role = "img";
  return element;
}

export const cardBack = () => make("span", "card back");

/** Wilds come before all others. @param {number[]} cards @param {Wild} wild */
export function highestFirst(cards, wild) {
  return [...cards].sort((a, b) => Number(rankOf(b) === wild) - Number(rankOf(a) === wild) || b - a);
}

/** @param {HTMLElement[]} faces */
const spreadOf = (faces) => styled(make("div", "spread", ...faces), { count: faces.length });

/** @param {number[]} cards @param {Wild} wild @param {number[]} marked */
export function spread(cards, wild = null, marked = []) {
  const faces = highestFirst(cards, wild).map((card) => cardFace(card, wild));
  for (const face of faces) face.classList.toggle("marked", marked.includes(Number(face.dataset.card)));
  return spreadOf(faces);
}

/** The words that a player calls out for a move. @param {Move} move @param {boolean} bidding */
export function callOf(move, bidding) {
  if (move.kind === "pass") return say(move.declined ? `no ${move.declined}` : bidding ? "noBid" : "pass");
  if (!move.cards.length) return say(move.kind, move.bid);
  const call = say(move.kind, spokenRank(move.rank));
  return /^(straight|pair chain|plane|shuttle)/.test(move.kind) ? say("from", call, spokenRank(move.rank)) : call;
}

/**
 * The ranks of a move without its kickers. Counting copies is not enough, since a kicker's rank may appear
 * as often as a body's rank, or more often.
 * @param {Move} move
 */
function bodyOf(move) {
  /** @param {string} rank */
  const copies = (rank) => [...move.stood_for].filter((each) => each === rank).length;
  const later = [...RANKS.slice(RANKS.indexOf(move.rank) + 1)];
  const end = later.findIndex((rank) => rank === "2" || copies(rank) !== copies(move.rank));
  return [move.rank, ...(end < 0 ? later : later.slice(0, end))];
}

/**
 * A move's cards in the order that they are laid down: the body before its kickers, and each wild with the
 * rank that it stands for.
 * @param {Move} move @param {Wild} wild
 */
export function cardsAsLaid(move, wild) {
  const body = bodyOf(move);
  const cards = move.cards.map((card, at) => {
    const shownAs = move.stood_for[at];
    return { card, shownAs, height: RANKS.indexOf(shownAs) + (body.includes(shownAs) ? RANKS.length : 0), isWild: Number(rankOf(card) === wild) };
  });
  return cards.sort((a, b) => b.height - a.height || a.isWild - b.isWild || b.card - a.card);
}

/** @param {Move} move @param {Wild} wild */
export function moveOnTable(move, wild = null, bidding = false) {
  if (!move.cards.length) return make("span", "bubble", callOf(move, bidding));
  return spreadOf(cardsAsLaid(move, wild).map(({ card, shownAs }) => cardFace(card, wild, { shownAs })));
}
