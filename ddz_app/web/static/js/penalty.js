// The shoot-out page.

import { button, byId, fill, make, prefersStillness, styled, toast } from "./dom.js";
import { language, percent, say, sayError, translatePage } from "./language.js";
import { connect } from "./socket.js";
import { setUpMute, sounds } from "./sound.js";

const DIRECTIONS = ["left", "centre", "right"];
const ROUNDS = 5;
const FLIGHT_MS = 750;
const RESULT_MS = 1300;

const form = byId("setup-form");
const pitch = byId("pitch");
/** @type {Shootout | null} */
let match = null;
/** @type {Record<string, string>[]} */
let lines = [];
/** @type {ReturnType<typeof connect> | null} */
let socket = null;
let busy = false;

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function start() {
  const { side, first, takes, opponent, see_habits, known } = form.elements;
  const settings = {
    side: side.value,
    first: first.value,
    takes: Number(takes.value) || "all",
    opponent: opponent.value,
    see_habits: see_habits.checked,
    known: known.checked,
  };
  socket?.close();
  lines = [];
  socket = connect("/ws/penalty", {
    open: () => socket?.send({ type: "start", ...settings }),
    message: receive,
    dropped: () => backToSetup(say("matchLost")),
  });
}

/** @param {string} [reason] */
function backToSetup(reason) {
  if (reason) toast(reason);
  socket?.close();
  match = null;
  draw();
}

/** @param {Shootout | Notice} message */
async function receive(message) {
  if (message.type !== "state") return backToSetup(sayError(message.code));
  const [told, next] = message.lines;
  if (message.kick) await showKick(message.kick);
  match = message;
  lines.push(told);
  if (message.kick) {
    draw();
    await pause(RESULT_MS);
  }
  lines.push(next);
  if (message.winner) (message.winner === form.elements.side.value ? sounds.win : sounds.lose)();
  else pitch.className = `pitch ${message.kicking}`;
  busy = false;
  draw();
}

/** @param {Kick} kick */
async function showKick(kick) {
  styled(pitch, { shot: DIRECTIONS.indexOf(kick.shot) - 1, dive: DIRECTIONS.indexOf(kick.dive) - 1 });
  pitch.className = `pitch ${kick.side} kicked shot-${kick.shot} dive-${kick.dive} ${kick.outcome}`;
  byId("verdict").textContent = say(kick.outcome);
  sounds.kick();
  await pause(prefersStillness() ? 0 : FLIGHT_MS);
  if (kick.outcome === "goal") sounds.crowd();
}

/** @param {string | null} direction */
function kick(direction) {
  if (busy || !match || match.winner) return;
  busy = true;
  socket?.send({ type: "kick", number: match.number, direction });
  draw();
}

function draw() {
  byId("setup").hidden = match !== null;
  byId("match").hidden = match === null;
  if (!match) return;
  const { goals, winner, your_part: part, habits } = match;
  const rounds = Math.max(ROUNDS, goals.red.length, goals.blue.length);
  for (const side of /** @type {Side[]} */ (["red", "blue"])) {
    const marks = Array.from({ length: rounds }, (_, at) => goals[side][at]).map((goal) => {
      return goal === undefined ? make("i") : make("i", goal ? "scored" : "missed", goal ? "✓" : "✕");
    });
    const name = say(side) + (side === form.elements.side.value ? ` · ${say("you")}` : "");
    fill(byId(side), make("strong", "", name), make("span", "marks", ...marks), make("b", "", String(goals[side].filter(Boolean).length)));
  }
  fill(byId("commentary"), ...lines.map((line) => make("li", "", line[language])).reverse());
  byId("round").textContent = winner ? "" : match.round > ROUNDS ? say("suddenDeath") : say("round", match.round);
  byId("prompt").textContent = busy ? "" : winner ? say(winner === form.elements.side.value ? "won" : "lost") : part ? say(part) : "";

  const choices = DIRECTIONS.map((direction, at) => {
    const choice = button(say(direction), () => kick(direction), "gold", busy);
    if (habits && !busy) choice.append(make("small", "", say("theirHabit", percent(habits[at]))));
    return choice;
  });
  const watch = button(say("watch"), () => kick(null), "", busy);
  const afterwards = [button(say("again"), start, "gold", busy), button(say("settings"), () => backToSetup(), "", busy)];
  fill(byId("choices"), ...(winner ? afterwards : part ? choices : [watch]));
}

addEventListener("keydown", (event) => {
  const at = ["ArrowLeft", "ArrowUp", "ArrowRight"].indexOf(event.key);
  if (at >= 0 && match) kick(match.your_part ? DIRECTIONS[at] : null);
});
form.addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  start();
});
setUpMute(byId("mute"));
translatePage(draw);
/** @type {Options} */
const options = await (await fetch("/options")).json();
fill(form.elements.opponent, ...options.penalty_opponents.map((name) => new Option(name)));
form.hidden = false;
