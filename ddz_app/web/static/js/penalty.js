// The shoot-out page.

import "./taps.js";
import { toast } from "./dialogs.js";
import { button, byId, fill, make, pause, prefersStillness, recall, remember, styled } from "./dom.js";
import { keepAsking } from "./http.js";
import { language, percent, say, sayError, translatePage } from "./language.js";
import { showOffers } from "./offers.js";
import { ShootoutLine, matchToken, unfinishedMatch } from "./shootout_line.js";
import { setUpMute, sounds } from "./sound.js";

const DIRECTIONS = ["left", "centre", "right"];
const ROUNDS = 5;
const FLIGHT_MS = 750;
const RESULT_MS = 1300;

const form = byId("setup-form");
const pitch = byId("pitch");
const line = new ShootoutLine({ state: receive, refused });
/** @type {Shootout | null} */
let match = null;
/** @type {Record<string, string>[]} */
let lines = [];
/** @type {Shootout | null} the newest state, which becomes `match` once its kick has been shown */
let latest = null;
let busy = false;
let inSettings = !matchToken();
let round = 1;

/** @type {Options} */
const options = await keepAsking("/options");

function settings() {
  const { side, first, takes, opponent, see_habits, known } = form.elements;
  return {
    side: side.value,
    first: first.value,
    takes: Number(takes.value) || "all",
    opponent: opponent.value,
    see_habits: see_habits.checked,
    known: known.checked,
  };
}

function start() {
  busy = true;
  line.ask({ type: "start", ...settings() });
  draw();
}

/** @param {string} code */
function refused(code) {
  toast(sayError(code));
  if (code === "no_match") match = latest = null;
  if (!match) inSettings = true;
  busy = false;
  draw();
}

/** @param {Shootout} state */
async function receive(state) {
  latest = state;
  if (state.token !== match?.token) inSettings = false;
  if (state.kick) {
    await showKick(state.kick);
    if (latest !== state) return;
    [match, lines] = [state, state.lines.slice(0, -1)];
    draw();
    await pause(RESULT_MS);
    if (latest !== state) return;
  }
  [match, lines, busy] = [state, state.lines, false];
  if (state.winner && state.kick) (state.winner === state.side ? sounds.win : sounds.lose)();
  else [round, pitch.className] = [state.round, `pitch ${state.kicking}`];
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
  line.ask({ type: "kick", number: match.number, direction });
  draw();
}

function draw() {
  byId("setup").hidden = !inSettings;
  byId("match").hidden = inSettings || !match;
  byId("back").hidden = match ? !!match.winner : !unfinishedMatch();
  byId("kick-off").disabled = busy;
  showOffers(form.elements.opponent, "opponent", options.penalty_opponents, form.elements.opponent.value || saved.opponent);
  if (!match) return;
  const { side: ownSide, goals, winner, your_part: part, habits } = match;
  const rounds = Math.max(ROUNDS, goals.red.length, goals.blue.length);
  for (const side of /** @type {Side[]} */ (["red", "blue"])) {
    const marks = Array.from({ length: rounds }, (_, at) => goals[side][at]).map((goal) => {
      return goal === undefined ? make("i") : make("i", goal ? "scored" : "missed", goal ? "✓" : "✕");
    });
    const name = say(side) + (side === ownSide ? ` · ${say("you")}` : "");
    fill(byId(side), make("strong", "", name), make("span", "marks", ...marks), make("b", "", String(goals[side].filter(Boolean).length)));
  }
  fill(byId("commentary"), ...lines.map((said) => make("li", "", said[language])).reverse());
  const result = winner && !busy ? say(winner === ownSide ? "won" : "lost") : "";
  if (result) byId("verdict").textContent = result;
  byId("round").textContent = result ? say("fullTime") : round > ROUNDS ? say("suddenDeath") : say("round", round);
  byId("prompt").textContent = busy ? "" : result || (part ? say(part) : "");

  const choices = DIRECTIONS.map((direction, at) => {
    const choice = button(say(direction), () => kick(direction), "gold", busy);
    if (habits && !busy) choice.append(make("small", "", say("theirHabit", percent(habits[at]))));
    return choice;
  });
  const watch = button(say("watch"), () => kick(null), "", busy);
  const afterwards = [button(say("again"), start, "gold", busy), button(say("settings"), () => showSettings(true), "", busy)];
  fill(byId("choices"), ...(winner ? afterwards : part ? choices : [watch]));
}

/** The match is kept while the settings are shown. @param {boolean} on */
function showSettings(on) {
  inSettings = on;
  draw();
}

addEventListener("keydown", (event) => {
  const at = ["ArrowLeft", "ArrowUp", "ArrowRight"].indexOf(event.key);
  if (at >= 0 && match && !inSettings) kick(match.your_part ? DIRECTIONS[at] : null);
});
addEventListener("hashchange", () => location.reload());
form.addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  start();
});
form.addEventListener("change", () => {
  remember("shootout", settings());
  draw();
});
byId("open-settings").addEventListener("click", () => showSettings(true));
byId("back").addEventListener("click", () => (match ? showSettings(false) : (location.hash = unfinishedMatch())));

const saved = recall("shootout", settings());
for (const [name, value] of Object.entries(saved)) form.elements[name][typeof value === "boolean" ? "checked" : "value"] = value;
setUpMute(byId("mute"));
translatePage(draw);
form.hidden = false;
if (matchToken()) line.open();
draw();
