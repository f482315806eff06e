// The settings and invitation dialogs.

import { byId, fill, recall, remember, toast } from "./dom.js";
import { say } from "./language.js";
import { playMusic } from "./sound.js";

export class SettingsDialog {
  #form = byId("settings-form");

  /** @param {Options} options @param {(settings: Settings) => void} onChange */
  constructor(options, onChange) {
    const { left, right, rules } = this.#form.elements;
    for (const [select, names] of [[left, options.brains], [right, options.brains], [rules, options.rules]]) {
      fill(select, ...names.map((/** @type {string} */ name) => new Option(name)));
    }
    // Brains and rules are not remembered: the server's defaults are what its owner asked for.
    this.show({ brains: [options.brains[0], options.brains[0]], rules: options.rules[0], ...recall("habits", { first_bidder: "host", countdown: true }) }, true);
    byId("host-settings").addEventListener("change", () => {
      const { first_bidder, countdown } = this.value;
      remember("habits", { first_bidder, countdown });
      onChange(this.value);
    });
    byId("music").checked = recall("music", true);
    byId("music").addEventListener("change", () => {
      remember("music", byId("music").checked);
      playMusic(byId("music").checked && !byId("table").hidden);
    });
    for (const opener of document.querySelectorAll(".open-settings")) {
      opener.addEventListener("click", () => {
        byId("leave").hidden = byId("table").hidden;
        byId("settings").showModal();
      });
    }
  }

  /** @returns {Settings} */
  get value() {
    const { left, right, rules, first_bidder, countdown } = this.#form.elements;
    return { brains: [right.value, left.value], rules: rules.value, first_bidder: first_bidder.value, countdown: countdown.checked };
  }

  /** @param {Settings} settings @param {boolean} editable */
  show(settings, editable) {
    const { left, right, rules, first_bidder, countdown } = this.#form.elements;
    [right.value, left.value] = settings.brains;
    rules.value = settings.rules;
    first_bidder.value = settings.first_bidder;
    countdown.checked = settings.countdown;
    byId("host-settings").disabled = !editable;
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
