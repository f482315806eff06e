// The Dou Dizhu page: the welcome screen, the connection, and where each message goes.

import { cardFace } from "./cards.js";
import { Controls } from "./controls.js";
import { byId, fill, recall, remember, styled, toast } from "./dom.js";
import { perform } from "./effects.js";
import { showEnding } from "./ending.js";
import { say, sayError, translatePage } from "./language.js";
import { showReview } from "./review.js";
import { showTable } from "./seats.js";
import { SettingsDialog, showInvitation } from "./settings.js";
import { connect } from "./socket.js";
import { playMusic, setUpMute } from "./sound.js";

const RECONNECT_MS = 1500;
const ENDING_DELAY_MS = 1400; // time to see the last move
const KEPT_SEATS = 20;

fill(byId("fan"), ...[47, 50, 52, 53, 43].map((card, at) => styled(cardFace(card), { column: at - 2 })));
/** @type {Options} */
const options = await (await fetch("/options")).json();

/** @type {State | null} */
let state = null;
/** @type {ReturnType<typeof connect> | null} */
let socket = null;
/** @type {(() => void) | null} what to do once a new table has seated us */
let onSeated = null;

/** @param {object} message */
const send = (message) => socket?.send(message);
const openEnding = () => state && showEnding(state, send);
const controls = new Controls(send, openEnding);
const settings = new SettingsDialog(options, (value) => send({ type: "configure", settings: value }));
const form = byId("welcome-form");

const tableId = () => location.hash.slice(1);
/** @returns {[string, string][]} table and token, latest first */
const seats = () => recall("seats", []);
const token = () => seats().find(([table]) => table === tableId())?.[1] ?? null;
const profile = () => ({ name: form.elements.nickname.value, avatar: form.elements.avatar.value });

function sitDown() {
  socket?.close();
  socket = connect("/ws", {
    open() {
      if (tableId()) send({ type: "join", table: tableId(), token: token(), profile: profile() });
      else send({ type: "create", profile: profile(), settings: settings.value });
    },
    message: receive,
    dropped() {
      toast(sayError("offline"));
      setTimeout(sitDown, RECONNECT_MS);
    },
  });
}

/** @param {TableMessage} message */
function receive(message) {
  if (message.type === "state") update(message);
  else if (message.type === "hints") controls.receiveHints(message);
  else if (message.type === "review" && state) showReview(message, state);
  else if (message.type === "seated") {
    const others = seats().filter(([table]) => table !== message.table);
    remember("seats", [[message.table, message.token], ...others].slice(0, KEPT_SEATS));
    history.replaceState(null, "", `#${message.table}`);
    playMusic(byId("music").checked);
    onSeated?.();
    onSeated = null;
  } else if (message.type === "error" || message.type === "goodbye") {
    const gone = ["left", "no_table", "table_full"].includes(message.code);
    if (message.code !== "left") toast(sayError(message.code));
    if (gone) history.replaceState(null, "", "/");
    if (gone || message.type === "goodbye" || !state) showWelcome();
    else draw();
  }
}

/** @param {State} next */
function update(next) {
  const previous = state;
  const before = previous?.game ?? null;
  state = next;
  draw();
  if (previous && next.game) perform(before, next, next.game);
  if (next.game?.result && !before?.result) setTimeout(openEnding, ENDING_DELAY_MS);
  if (next.game?.deal !== before?.deal) for (const id of ["ending", "review", "sharing"]) byId(id).close();
}

function draw() {
  byId("welcome").hidden = state !== null;
  byId("table").hidden = state === null;
  byId("solo").textContent = say(tableId() ? "join" : "playNow");
  byId("friends").hidden = tableId() !== "";
  if (!state) return;
  showTable(state);
  controls.show(state);
  settings.show(state.settings, state.you === state.host);
}

function showWelcome() {
  socket?.close();
  state = socket = null;
  playMusic(false);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  settings.show(settings.value, true);
  byId("loading").hidden = true;
  form.hidden = false;
  draw();
}

/** @param {boolean} on */
function showCounter(on) {
  byId("counter").hidden = !on;
  byId("toggle-counter").ariaPressed = String(on);
  remember("counter", on);
}

form.addEventListener("submit", (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  remember("profile", profile());
  if (!tableId()) onSeated = event.submitter?.id === "friends" ? () => showInvitation(options) : () => send({ type: "ready" });
  sitDown();
});
byId("invite").addEventListener("click", () => showInvitation(options));
byId("leave").addEventListener("click", () => send({ type: "leave" }));
byId("toggle-counter").addEventListener("click", () => showCounter(byId("counter").hidden));
addEventListener("hashchange", () => location.reload());

const saved = recall("profile", { name: "", avatar: "male" });
form.elements.nickname.value = saved.name;
form.elements.avatar.value = saved.avatar;
showCounter(recall("counter", true));
setUpMute(byId("mute"));
translatePage(draw);
if (token()) sitDown();
else showWelcome();
