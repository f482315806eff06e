// The settings and invitation dialogs.

import { toast } from "./dialogs.js";
import { button, byId, make, recall, refill, remember } from "./dom.js";
import { say } from "./language.js";
import { showOffers, showRuleBook } from "./offers.js";
import { restartOfScores } from "./readiness.js";
import { nameOf } from "./seats.js";
import { playMusic } from "./sound.js";

const LEVELS = ["easy", "medium", "hard", "master"];
const ROBOTS = ["right", "left"]; // In the order of a table's `brains`.

/** @param {unknown} one @param {unknown} other */
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @param {string} name of a field in the form @param {Settings} settings */
const valueOf = (name, settings) => (ROBOTS.includes(name) ? settings.brains[ROBOTS.indexOf(name)] : settings[/** @type {keyof Settings} */ (name)]);

/** The host may free any guest's seat between games, and an absent guest's during one. @param {State} state */
function removableGuests({ players, you, table_in_play }) {
  return players.flatMap(({ number, away }, seat) => (number !== null && seat !== you && (away || !table_in_play) ? [{ name: nameOf(players, seat, you), person: number }] : []));
}

export class SettingsDialog {
  #form = byId("settings-form");
  #options;
  #brains;
  #defaults;
  #send;
  /** @type {Settings} What this browser chose for its own tables. Another host's choices never enter it. */
  own;
  /** @type {Settings | null} a change that the table has not yet confirmed */
  #pending = null;
  /** @type {Map<string, unknown>} the player's changes that the table has not yet accepted */
  #unconfirmed = new Map();

  /** @param {Options} options @param {(message: object) => void} send */
  constructor(options, send) {
    this.#options = options;
    this.#send = send;
    // `pretrained` is `hard` under its other name.
    const [first, ...rest] = options.brains.map((name) => (name === "pretrained" ? "hard" : name));
    this.#brains = [...new Set([...LEVELS, first, ...rest])];
    // If the server was started with another robot or other rules, those replace what was chosen before.
    const defaults = (this.#defaults = { brains: [first, first], rules: options.rules[0] });
    const habits = recall("habits", { first_bidder: "host", countdown: true });
    const choices = recall("choices", { defaults, chosen: defaults });
    this.#show({ ...habits, ...(isSame(choices.defaults, defaults) ? choices.chosen : defaults) });
    this.own = this.#shown;

    byId("host-settings").addEventListener("change", (/** @type {{ target: HTMLInputElement }} */ { target }) => {
      const changed = this.#shown;
      this.#show(changed);
      if (byId("table").hidden) return this.#adopt(target.name, changed);
      this.#unconfirmed.set(target.name, valueOf(target.name, changed));
      this.#pending = changed;
      this.sendPending();
    });
    byId("open-rule-book").addEventListener("click", () => showRuleBook(options));
    byId("music").checked = recall("music", true);
    byId("music").addEventListener("change", () => {
      remember("music", byId("music").checked);
      playMusic(byId("music").checked && !byId("table").hidden);
    });
    for (const opener of document.querySelectorAll(".open-settings")) {
      opener.addEventListener("click", () => byId("settings").showModal());
    }
  }

  /** This is also called on reconnecting, since the player may have changed a setting while offline. */
  sendPending() {
    if (this.#pending) this.#send({ type: "configure", settings: this.#pending });
  }

  /** A choice is remembered only once the table has accepted it. @param {State} state */
  confirm({ settings }) {
    if (isSame(settings, this.#pending)) this.dropPending();
    for (const [name, value] of this.#unconfirmed) {
      if (valueOf(name, settings) !== value) continue;
      this.#adopt(name, settings);
      this.#unconfirmed.delete(name);
    }
  }

  /** Make one field of these settings this browser's own choice. @param {string} name @param {Settings} settings */
  #adopt(name, settings) {
    const brains = ROBOTS.map((robot, at) => (robot === name ? settings : this.own).brains[at]);
    this.own = { ...this.own, ...(ROBOTS.includes(name) ? { brains } : { [name]: valueOf(name, settings) }) };
    const { first_bidder, countdown, ...chosen } = this.own;
    remember("habits", { first_bidder, countdown });
    remember("choices", { defaults: this.#defaults, chosen });
  }

  dropPending() {
    this.#pending = null;
  }

  /** @returns {Settings} */
  get #shown() {
    const { rules, first_bidder, countdown } = this.#form.elements;
    return { brains: ROBOTS.map((name) => this.#form.elements[name].value), rules: rules.value, first_bidder: first_bidder.value, countdown: countdown.checked };
  }

  /** @param {State | null} state */
  show(state) {
    const isHost = !state || state.you === state.host;
    if (!state || !isHost) this.#unconfirmed.clear();
    this.#show(this.#pending ?? state?.settings ?? this.own);
    byId("who-sets").textContent = isHost ? say("youSet") : state.host === null ? say("setAtTable") : say("hostSets", nameOf(state.players, state.host, state.you));
    this.#form.elements.first_bidder.options[0].text = say(isHost ? "youBid" : "hostBids");
    byId("host-settings").disabled = !isHost;
    byId("scores-restart").textContent = state?.scores_restart === "seats" ? restartOfScores(state) : "";
    byId("leave").hidden = byId("games-at-table").hidden = !state;
    const guests = state && isHost ? removableGuests(state) : [];
    refill(byId("guests"), guests, () =>
      guests.map(({ name, person }) => make("div", "row", make("span", "", name), button(say("freeSeat"), () => this.#send({ type: "free", person })))),
    );
  }

  /** @param {Settings} settings */
  #show(settings) {
    const { rules, first_bidder, countdown } = this.#form.elements;
    ROBOTS.forEach((name, at) => {
      const brain = settings.brains[at];
      showOffers(this.#form.elements[name], "brain", this.#brains, brain !== null && this.#brains.includes(brain) ? brain : "hard");
    });
    showOffers(rules, "rules", this.#options.rules, settings.rules);
    const forTwo = this.#options.rule_options[rules.value].players === 2;
    byId("left-robot").hidden = forTwo;
    byId("right-robot").textContent = say(forTwo ? "onlyRobot" : "rightRobot");
    byId("invite-text").textContent = say(forTwo ? "inviteOne" : "inviteText");
    first_bidder.value = settings.first_bidder;
    countdown.checked = settings.countdown;
  }
}

/** @param {Options} options */
export function showInvitation(options) {
  const link = new URL(location.href);
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(link.hostname);
  if (local && options.network_address) link.hostname = options.network_address;
  byId("link").value = link.href;
  byId("loopback-note").hidden = !local || options.network_address !== null;
  byId("copy").onclick = () => {
    byId("link").select();
    // The newer clipboard API is missing on plain HTTP, which is how friends connect.
    if (document.execCommand("copy")) toast(say("copied"));
  };
  byId("sharing").showModal();
}
