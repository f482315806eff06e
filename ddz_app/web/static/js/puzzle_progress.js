// The puzzle progress that the browser keeps. It is read each time, since another tab may have added to it.

import { recall, remember } from "./dom.js";

/** A puzzle is known by its hands, so that progress survives a change to the list. @param {Puzzle} puzzle */
const keyOf = (puzzle) => puzzle.hands.join(" ");
/** @returns {string[]} */
const solved = () => recall("solved", []);

/** @returns {Record<string, string[]>} the moves made so far */
function attempts() {
  /** @type {{ puzzle: string, moves: string[] } | null} the earlier format, which held only one attempt */
  const single = recall("attempt", /** @type {any} */ (null));
  return recall("attempts", single ? { [single.puzzle]: single.moves } : {});
}

/** @param {Puzzle} puzzle */
export const isSolved = (puzzle) => solved().includes(keyOf(puzzle));

/** @param {Puzzle} puzzle */
export const movesIn = (puzzle) => attempts()[keyOf(puzzle)] ?? [];

/** @param {Puzzle} puzzle @param {string[]} moves */
export const keepMoves = (puzzle, moves) => remember("attempts", { ...attempts(), [keyOf(puzzle)]: moves });

/** A solved puzzle opens at its start again. @param {Puzzle} puzzle */
export function keepSolved(puzzle) {
  remember("solved", [...new Set([...solved(), keyOf(puzzle)])]);
  keepMoves(puzzle, []);
}
