// The Dou Dizhu page. It holds the table's latest state, and passes each message to the part that shows it.

import "./taps.js";
import { cardFace } from "./cards.js";
import { Controls } from "./controls.js";
import { confirmFirst, hideToast, showPanel, toast } from "./dialogs.js";
import { byId, fill, make, recall, remember, styled } from "./dom.js";
import { perform } from "./effects.js";
import { Ending } from "./ending.js";
import { showMyGames } from "./games.js";
import { keepAsking, request } from "./http.js";
import { say, sayError, translatePage } from "./language.js";
import { nameOfOffer, showRules } from "./offers.js";
import { restartOfScores, showWarning } from "./readiness.js";
import { showReview } from "./review.js";
import { rulesOnShow, showTable } from "./seats.js";
import { SettingsDialog, showInvitation } from "./settings.js";
import { playMusic, setUpMute } from "./sound.js";
import { TableLine, forgetTable, keepPlace, tableId, token } from "./table_line.js";
import { Welcome } from "./welcome.js";

const OFFER_MS = 3000; // How long the page waits to hear whether the server holds a seat for this browser.
const HARMLESS = ["wrong_phase", "stale", "left"]; // These mean a late tap, so no error is shown.
const SEAT_TAKEN_AWAY = ["freed", "left_behind"];
const UNSEATING = [...SEAT_TAKEN_AWAY, "no_table", "replaced", "idle", "table_full"];

fill(byId("fan"), ...[47, 50, 52, 53, 43].map((card, at) => styled(cardFace(card), { column: at - 2 })));
const heldSeat = tableId() ? null : request("/seat", undefined, AbortSignal.timeout(OFFER_MS)).catch(() => null);
/** @type {Options} */
const options = await keepAsking("/options");

/** @type {State | null} */
let state = null;
/** @type {(() => void) | null} what to do once a new table has seated the player */
let onSeated = null;

/** @param {object} message */
const send = (message) => line.send(message);
const comeBack = () => send({ type: "come_back" });
const ending = new Ending({ getReady, comeBack, review: () => send({ type: "review" }) });
const controls = new Controls(send, { getReady, comeBack, showResults: () => ending.open() });
const settings = new SettingsDialog(options, send);
const welcome = new Welcome({
  sit(withFriends) {
    if (tableId()) sitDown();
    else sitDown(withFriends ? () => showInvitation(options) : getReady);
  },
  sitAt(table) {
    history.replaceState(null, "", `#${table}`);
    sitDown();
  },
  rename: () => send({ type: "rename", profile: welcome.profile }),
  stopWaiting: leave,
});
/** @type {TableLine} */
const line = new TableLine({ profile: () => welcome.profile, settings: () => settings.own, receive });

/** Whether the table's own game is under way, with this player in it or practising beside it. */
const inMidGame = () => !!state?.table_in_play && !!state.game?.dealt_in;

/** @param {(() => void) | null} then */
function sitDown(then = null) {
  onSeated = then;
  welcome.whyUnseated = "";
  line.open();
  draw();
}

/** @param {TableMessage} message */
function receive(message) {
  if (message.type === "state") update(message);
  else if (message.type === "hints") controls.receiveHints(message);
  else if (message.type === "arrangement") controls.arranger.receive(message);
  else if (message.type === "readings") controls.receiveReadings(message);
  else if (message.type === "review") showReview(message, playOn);
  else if (message.type === "notice") announce(message);
  else if (message.type === "waiting") wait(message.place, message.token);
  else if (message.type === "seated") takeSeat(message.table, message.token);
  else refused(message);
}

/** @param {Notice} notice */
function announce(notice) {
  const key = `notice.${notice.code}`;
  if ("seat" in notice) toast(say(key, notice.name || say("guest", notice.seat + 1)));
  else if ("rules" in notice) toast(say(key, nameOfOffer("rules", notice.rules)));
  else if (notice.code === "place_lost") showPanel(byId("question"), [make("p", "", say(key, say(state ? "seatedAgain" : "inLineAgain")))]);
  else toast(say(key));
}

/** @param {number} place @param {string} secret */
function wait(place, secret) {
  hideToast();
  keepPlace(secret);
  if (!welcome.placeInLine) clearTable();
  Object.assign(welcome, { placeInLine: place, wayBack: "" });
  draw();
}

/** @param {string} table @param {string} secret */
function takeSeat(table, secret) {
  hideToast();
  keepPlace(secret, table);
  Object.assign(welcome, { placeInLine: 0, wayBack: "" });
  settings.sendPending();
  playMusic(byId("music").checked);
  onSeated?.();
  onSeated = null;
}

/** @param {Refusal} refusal */
function refused({ type, code }) {
  const explained = UNSEATING.includes(code);
  if (explained) Object.assign(welcome, { whyUnseated: code, wayBack: SEAT_TAKEN_AWAY.includes(code) ? tableId() : "" });
  if (code === "no_table" || SEAT_TAKEN_AWAY.includes(code)) forgetTable();
  if (!HARMLESS.includes(code)) settings.dropPending();
  if (type === "goodbye" || explained || !(state || welcome.placeInLine)) showWelcome();
  else draw();
  if (!explained && !HARMLESS.includes(code)) toast(sayError(code));
}

/** @param {State} next */
function update(next) {
  const previous = state;
  const before = previous?.game ?? null;
  const isBackFromPractice = !!before?.practice && !next.game?.practice;
  state = next;
  if (next.game?.deal !== before?.deal) for (const id of ["ending", "review", "games", "sharing"]) byId(id).close();
  settings.confirm(next);
  draw();
  if (previous && next.game && !isBackFromPractice) perform(before, next, next.game);
  ending.follow(next, next.game?.deal === before?.deal);
  if (next.players[next.you].ready && next.scores_restart && !previous?.scores_restart) toast(restartOfScores(next));
  if (next.warned !== !!previous?.warned) showWarning(next, getReady);
}

function draw() {
  byId("welcome").hidden = state !== null;
  byId("table").hidden = state === null;
  welcome.draw(line.isInUse);
  settings.show(state);
  if (!state) return;
  showTable(state);
  controls.show(state);
}

function clearTable() {
  state = onSeated = null;
  settings.dropPending();
  ending.forget();
  playMusic(false);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  welcome.showForm();
}

function showWelcome() {
  line.close();
  hideToast();
  clearTable();
  welcome.placeInLine = 0;
  draw();
}

/** Leaving needs no answer, so it works offline too: the server frees an absent person's seat by itself. */
function leave() {
  send({ type: "leave" });
  forgetTable();
  showWelcome();
}

/** If the next deal will clear the running scores, the player is told so first. */
function getReady() {
  const ready = () => {
    byId("ending").close();
    send({ type: "ready" });
  };
  if (state?.scores_restart) confirmFirst(restartOfScores(state), say("start"), ready);
  else ready();
}

/** Practice happens beside the player's own table. A player who has none is given one. @param {Resumption} resumption */
function playOn(resumption) {
  const practise = () => send({ type: "practise", ...resumption });
  if (!state) {
    if (tableId()) history.pushState(null, "", "/");
    sitDown(practise);
  } else if (inMidGame() && !state.game?.practice) {
    const hasFriends = state.players.filter((player) => player.brain === null).length > 1;
    confirmFirst(say(hasFriends ? "robotTakesOver" : "gameWaits"), say("playOn"), practise);
  } else practise();
}

/** @param {boolean} on */
function showCounter(on) {
  byId("counter").hidden = !on;
  byId("toggle-counter").ariaPressed = String(on);
  remember("counter", on);
}

for (const opener of document.querySelectorAll(".open-games")) opener.addEventListener("click", () => showMyGames(options, playOn));
byId("invite").addEventListener("click", () => showInvitation(options));
byId("rules-in-force").addEventListener("click", () => state && showRules(rulesOnShow(state)));
byId("come-back").addEventListener("click", comeBack);
byId("leave").addEventListener("click", () => (inMidGame() ? confirmFirst(say("leaveQuestion"), say("leave"), leave) : leave()));
byId("toggle-counter").addEventListener("click", () => showCounter(byId("counter").hidden));
addEventListener("hashchange", () => location.reload());

showCounter(recall("counter", true));
setUpMute(byId("mute"));
translatePage(draw);
welcome.wayBack = (await heldSeat)?.table ?? "";
if (token()) sitDown();
else showWelcome();
