// The endgame puzzles. The server answers each move, so the page keeps only the moves made and what is solved.

import "./taps.js";
import { moveOnTable, rankOf, spread, takeCards } from "./cards.js";
import { toast } from "./dialogs.js";
import { button, byId, fill, make } from "./dom.js";
import { Hand } from "./hand.js";
import { complain, keepAsking } from "./http.js";
import { listenToKeys } from "./keys.js";
import { say, sayError, translatePage } from "./language.js";
import { isSolved, keepMoves, keepSolved, movesIn } from "./puzzle_progress.js";
import { sounds } from "./sound.js";

const GRADES = ["easy", "medium", "hard"];

/** @type {Puzzle[]} */
const puzzles = await keepAsking("/puzzles/list");
const hand = new Hand(byId("hand"));
/** @type {string[]} */
let moves = [];
/** @type {Attempt | null} */
let attempt = null;
/** @type {AbortController | null} */
let asking = null;

const chosen = () => Number(location.hash.slice(1)) - 1;
/** @param {number} number from 0, or -1 for the list */
const open = (number) => (location.hash = puzzles[number] ? String(number + 1) : "");

/** @param {string[]} tried */
async function tryMoves(tried) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  draw();
  /** @type {Attempt | void} */
  const reply = await keepAsking(`/puzzles/${chosen()}`, { moves: tried }, signal).catch((error) => signal.aborted || complain(error));
  if (signal.aborted) return;
  asking = null;
  if (reply) {
    if (reply.over && attempt) (reply.winnable ? sounds.win : sounds.lose)();
    if (reply.over && reply.winnable) keepSolved(puzzles[chosen()]);
    else keepMoves(puzzles[chosen()], tried);
    [attempt, moves] = [reply, tried];
    hand.pick([]);
  }
  draw();
}

function play() {
  if (hand.picked.length) tryMoves([...moves, hand.picked.map(rankOf).join(" ")]);
  else toast(say("pickCards"));
}

function pass() {
  if (attempt?.can_pass) tryMoves([...moves, "pass"]);
  else toast(sayError("must_lead"));
}

/** @param {Attempt} position */
function hint({ hint, hands }) {
  hand.pick(takeCards(hint ?? "", hands[0]));
  if (!hint) toast(say(hint === null ? "noWayToWin" : "hintIsPass"));
}

/** @param {(position: Attempt) => void} action */
const onOwnTurn = (action) => () => attempt && !attempt.over && !asking && action(attempt);

function draw() {
  const puzzle = puzzles[chosen()];
  byId("menu").hidden = !!puzzle;
  byId("puzzle").hidden = !puzzle;
  if (!puzzle) return drawMenu();
  byId("title").textContent = `${say(`grade.${puzzle.grade}`)} · ${chosen() + 1}`;
  const rivals = (attempt?.hands ?? []).slice(1).map((cards, at) => {
    const move = attempt?.shown[at + 1];
    const name = puzzle.hands.length === 2 ? say("farmer") : say(at ? "farmerUp" : "farmerDown");
    return make("div", "rival", make("small", "", name), make("div", "shown", spread(cards)), make("div", "shown move", !!move && moveOnTable(move)));
  });
  fill(byId("rivals"), ...rivals);
  fill(byId("shown-own"), !!attempt?.shown[0] && moveOnTable(attempt.shown[0]));
  hand.show(attempt?.hands[0] ?? [], false);
  const outcome = attempt?.winnable ? "solved" : "notSolved";
  byId("prompt").textContent = say(asking ? "thinking" : attempt?.over ? outcome : "puzzleTask");
  fill(byId("actions"), ...buttons(attempt, asking !== null));
}

/** @param {Attempt | null} position @param {boolean} busy */
function buttons(position, busy) {
  const undo = button(say("undo"), () => tryMoves(moves.slice(0, -1)), "", busy || !moves.length);
  const restart = button(say("restart"), () => tryMoves([]), "", busy);
  if (!position) return [restart];
  if (position.over) return [undo, restart, button(say("nextPuzzle"), () => open(chosen() + 1), "gold")];
  return [
    undo,
    button(say("pass"), pass, "", busy || !position.can_pass),
    button(say("hint"), () => hint(position), "", busy),
    button(say("play"), play, "gold", busy),
  ];
}

function drawMenu() {
  const sections = GRADES.flatMap((grade) => {
    const own = puzzles.filter((puzzle) => puzzle.grade === grade);
    const choices = own.map((puzzle) => {
      const number = puzzles.indexOf(puzzle);
      const [mark, look] = isSolved(puzzle) ? [" ✓", "gold"] : movesIn(puzzle).length ? [" •", "begun"] : ["", ""];
      return button(`${number + 1}${mark}`, () => open(number), look);
    });
    const count = own.filter(isSolved).length;
    const begun = choices.filter((choice) => choice.matches(".begun")).length;
    const progress = say("solvedOf", count, own.length) + (begun ? ` · ${say("begun", begun)}` : "");
    return [make("div", "row", make("strong", "", say(`grade.${grade}`)), progress), make("div", "numbers", ...choices)];
  });
  fill(byId("grades"), ...sections);
}

function begin() {
  asking?.abort();
  [attempt, moves, asking] = [null, [], null];
  const puzzle = puzzles[chosen()];
  if (puzzle) tryMoves(movesIn(puzzle));
  else draw();
}

listenToKeys(byId("puzzle"), hand, { enter: onOwnTurn(play), p: onOwnTurn(pass), h: onOwnTurn(hint) });
addEventListener("hashchange", begin);
addEventListener("storage", drawMenu);
translatePage(draw);
begin();
