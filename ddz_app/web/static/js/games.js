// My games: this browser's past games and totals, and the games of a record file.

import { nameInCast } from "./cast.js";
import { showPanel } from "./dialogs.js";
import { button, byId, fill, make, refill } from "./dom.js";
import { Failure, REFUSED, complain, request } from "./http.js";
import { percent, say, sayError } from "./language.js";
import { nameOfOffer } from "./offers.js";
import { showReview } from "./review.js";
import { signed, whoWon } from "./seats.js";

/** @typedef {(resume: Resumption) => void} PlayOn */

const REFRESH_MS = 2000;

/** This says what is being read, or what went wrong. It stays until the next try. */
const report = Object.assign(make("div", "report"), { role: "alert" });

/** @param {number} isLandlord */
const side = (isLandlord) => say(isLandlord ? "landlord" : "farmer");

/** @param {Options} options @param {PlayOn} playOn */
export async function showMyGames(options, playOn) {
  /** @type {MyGames | void} */
  const page = await request("/games").catch(complain);
  if (!page) return;
  show([make("h2", "", say("myGames")), ...liveList(page, playOn)], [button(say("openFile"), () => chooseFile(options, playOn))]);
}

/** @param {Node[]} content @param {Node[]} buttons */
function show(content, buttons) {
  showPanel(byId("games"), content, buttons);
  fill(report);
  byId("games").lastElementChild.before(report); // It stays in sight while the list scrolls.
}

/** @param {() => Promise<void>} work */
async function reporting(work) {
  fill(report);
  try {
    await work();
    fill(report);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const detail = !!error.detail && make("details", "note", make("summary", "", say("details")), error.detail);
    fill(report, make("p", "minus", error.message), detail);
  }
}

/**
 * The player's totals and games. Older games are added on request. New ones appear by themselves, since a game
 * that the player left may end while the list is open.
 * @param {MyGames} first @param {PlayOn} playOn
 */
function liveList(first, playOn) {
  const [totals, list, note] = [make("div", "record"), make("div", "list"), make("p", "note")];
  /** @type {PastGame[]} latest first */
  const listed = [];
  const older = button(say("older"), () => reporting(async () => add(await request(`/games?before=${listed.at(-1)?.id}`))), "link");
  /** @param {MyGames} page */
  function add({ games, record }) {
    for (const game of games.filter(({ id }) => !listed.some((each) => each.id === id))) {
      const at = listed.filter(({ id }) => id > game.id).length;
      listed.splice(at, 0, game);
      list.insertBefore(pastGame(game, playOn), list.children[at] ?? null);
    }
    refill(totals, record, () =>
      record.map(({ is_landlord, games, wins, score }) => make("div", "", make("strong", "", side(is_landlord)), make("span", "", say("wonOf", wins, games, percent(wins / games))), signed(score))),
    );
    older.hidden = listed.at(-1)?.is_oldest !== 0;
    note.textContent = say(listed.length ? "gamesNote" : "noGames");
  }
  async function refresh() {
    if (!list.closest("dialog[open]")) return;
    await request("/games").then(add, () => {}); // After a failure, the next try comes soon enough.
    setTimeout(refresh, REFRESH_MS);
  }
  add(first);
  setTimeout(refresh, REFRESH_MS);
  return [totals, list, older, note];
}

/** A score of 0 marks a game that was cut short when the server stopped. @param {PastGame} game @param {PlayOn} playOn */
function pastGame({ id, ended, rules, is_landlord, score }, playOn) {
  const time = new Date(1000 * ended).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  const outcome = score ? [say(score > 0 ? "won" : "lost"), side(is_landlord)] : [say("unfinished")];
  return row([...outcome, nameOfOffer("rules", rules)].join(" · "), time, score !== 0 && signed(score), () => request(`/games/${id}`), playOn);
}

/** @param {string} title @param {string} detail @param {Node | false} figure @param {() => Promise<Review>} load @param {PlayOn} playOn */
function row(title, detail, figure, load, playOn) {
  const element = button("", () => reporting(async () => openReview(await load(), playOn)));
  element.append(make("span", "", title, make("small", "", detail)), figure || "");
  return element;
}

/** @param {Review} review @param {PlayOn} playOn */
function openReview(review, playOn) {
  if (!review.steps.length) throw new Failure(REFUSED, { code: "no_moves" });
  showReview(review, playOn);
}

/** @param {Options} options @param {PlayOn} playOn */
function chooseFile(options, playOn) {
  const input = byId("record-file");
  input.onchange = async () => {
    const [file] = input.files;
    if (file.size > options.upload_bytes) fill(report, make("p", "minus", sayError("too_large")));
    else await reporting(() => showFile(file, playOn));
    input.value = "";
  };
  input.click();
}

/** @param {File} file @param {PlayOn} playOn */
async function showFile(file, playOn) {
  fill(report, make("p", "", say("reading")));
  /** @type {FiledGame[]} */
  const games = await request("/records", file);
  if (games.length === 1) return openReview(await request("/review", { record: games[0].record }), playOn);
  const rows = games.map((game, at) => {
    const { record, rules, seats, names, landlord_won } = game;
    const result = landlord_won === null ? say("unfinished") : whoWon(landlord_won, seats);
    const title = `${at + 1}. ${result} · ${nameOfOffer("rules", rules)}`;
    return row(title, names.map((_, seat) => nameInCast(game, seat)).join(", "), false, () => request("/review", { record }), playOn);
  });
  show([make("h2", "", file.name), make("div", "list", ...rows)], []);
}
