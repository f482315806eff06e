// The player's own cards: their layout, and picking them by click, drag or key.

import { cardFace, cardName, highestFirst, rankOf } from "./cards.js";
import { styled } from "./dom.js";
import { sounds } from "./sound.js";

const ONE_ROW = 10; // An upright phone fits this many cards in a row.
const LONGEST_ROW = 13; // A row may grow to this many cards, to keep a group in one piece.
const GAP = 0.6; // the space between two groups, in columns

/**
 * The upper row gets about half of the cards. The break falls between two groups if possible.
 * @param {number[]} groupAt each card's group
 */
function cardsInUpperRow(groupAt) {
  const half = Math.floor(groupAt.length / 2);
  const breaks = [...groupAt.keys()].filter((at) => at && groupAt[at] !== groupAt[at - 1] && Math.max(at, groupAt.length - at) <= LONGEST_ROW);
  return breaks.sort((a, b) => Math.abs(a - half) - Math.abs(b - half))[0] ?? half;
}

export class Hand {
  /** @type {Map<number, HTMLElement>} in the order shown */
  #faces = new Map();
  /** @type {Set<number>} */
  #picked = new Set();
  /** @type {number | null} where a drag began */
  #anchor = null;
  /** @type {number[][] | null} the groups to show the cards in, or null to sort them by rank */
  #groups = null;
  /** @type {Wild} */
  #wild = null;
  #upright = matchMedia("(orientation: portrait)");
  #element;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    element.addEventListener("pointerdown", (event) => {
      this.#anchor = event.button === 0 ? this.#placeAt(event) : null;
      if (this.#anchor === null && event.button === 0) this.pick([]); // a tap beside the cards
      element.setPointerCapture(event.pointerId);
      this.#sweepTo(event);
    });
    element.addEventListener("pointermove", (event) => this.#sweepTo(event));
    element.addEventListener("pointerup", () => this.#endSweep(true));
    element.addEventListener("pointercancel", () => this.#endSweep(false));
    // Otherwise the browser takes a quick drag for a scroll, and uses the next tap to stop that scroll.
    element.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    this.#upright.addEventListener("change", () => this.#layOut());
  }

  get picked() {
    return [...this.#picked];
  }

  /** @param {number[]} cards */
  pick(cards) {
    this.#picked = new Set(cards.filter((card) => this.#faces.has(card)));
    for (const [card, face] of this.#faces) face.ariaPressed = String(this.#picked.has(card));
  }

  /**
   * Cards that stay in the hand stay picked. Cards that turn wild are redrawn, in their new place.
   * @param {number[]} cards @param {boolean} newDeal @param {Wild} wild
   */
  show(cards, newDeal, wild = null) {
    for (const [card, face] of this.#faces) {
      if (newDeal || !cards.includes(card) || face.matches(".wild") !== (rankOf(card) === wild)) {
        face.remove();
        this.#faces.delete(card);
        this.#picked.delete(card);
      }
    }
    this.#wild = wild;
    const focused = document.activeElement;
    let arrivals = 0;
    /** @type {Element | null} */
    let following = this.#element.firstElementChild;
    this.#faces = new Map(
      this.#inGroups(cards).flat().map((card) => {
        const held = this.#faces.get(card);
        const face = held ?? this.#newFace(card, wild, arrivals++);
        if (face !== following) {
          held?.classList.remove("dealt"); // Moving an element would start its animation again.
          this.#element.insertBefore(face, following);
          if (face === focused) face.focus();
        }
        following = face.nextElementSibling;
        face.ariaLabel = cardName(card, wild);
        return [card, face];
      }),
    );
    this.pick(this.picked);
    this.#layOut();
  }

  /** Show the cards in these groups, or sorted by rank if there are none. @param {number[][] | null} groups */
  group(groups) {
    this.#groups = groups;
    this.show([...this.#faces.keys()], false, this.#wild);
  }

  /** @param {number} step -1 or 1 */
  moveFocus(step) {
    const faces = [...this.#faces.values()];
    const at = faces.findIndex((face) => face === document.activeElement);
    faces.at(at < 0 ? Math.min(step, 0) : (at + step) % faces.length)?.focus();
  }

  /** @param {number} card @param {Wild} wild @param {number} order */
  #newFace(card, wild, order) {
    const face = styled(cardFace(card, wild, { tag: "button" }), { order });
    face.classList.add("dealt");
    // The constructor handles pointers. This handles the click that a key or a screen reader makes.
    face.addEventListener("click", (event) => event.detail === 0 && this.#toggle([card]));
    return face;
  }

  /** Cards that no group has, such as a bottom that was just taken, come last. @param {number[]} cards */
  #inGroups(cards) {
    const groups = (this.#groups ?? []).map((group) => group.filter((card) => cards.includes(card)));
    const others = cards.filter((card) => !groups.flat().includes(card));
    return [...groups, highestFirst(others, this.#wild)].filter((group) => group.length);
  }

  #layOut() {
    const faces = [...this.#faces.values()];
    const groups = this.#inGroups([...this.#faces.keys()]);
    const groupAt = groups.flatMap((group, number) => group.map(() => number));
    const upper = this.#upright.matches && faces.length > ONE_ROW ? cardsInUpperRow(groupAt) : 0;
    const columns = groupAt.map((group, at) => {
      const first = at < upper ? 0 : upper;
      return at - first + GAP * (group - groupAt[first]);
    });
    const last = Math.max(0, ...columns);
    styled(this.#element, { columns: last + 1 });
    faces.forEach((face, at) => {
      styled(face, { row: Number(at < upper), column: columns[at] - last / 2 });
      face.classList.toggle("opens-group", groups.length > 1 && groupAt[at] !== groupAt[at - 1]);
    });
  }

  /** @param {PointerEvent} event */
  #placeAt(event) {
    const under = document.elementFromPoint(event.clientX, event.clientY);
    const at = [...this.#faces.values()].findIndex((face) => face === under);
    return at < 0 ? null : at;
  }

  /** @param {PointerEvent} event */
  #sweepTo(event) {
    const from = this.#anchor;
    const to = from === null ? null : this.#placeAt(event);
    if (from === null || to === null) return;
    [...this.#faces.values()].forEach((face, at) => {
      face.classList.toggle("swept", Math.min(from, to) <= at && at <= Math.max(from, to));
    });
  }

  /** @param {boolean} completed */
  #endSweep(completed) {
    const swept = [...this.#faces].filter(([, face]) => face.classList.contains("swept"));
    for (const [, face] of swept) face.classList.remove("swept");
    if (completed && swept.length) this.#toggle(swept.map(([card]) => card));
    this.#anchor = null;
  }

  /** @param {number[]} cards */
  #toggle(cards) {
    this.pick([...this.#faces.keys()].filter((card) => this.#picked.has(card) !== cards.includes(card)));
    sounds.select();
  }
}
