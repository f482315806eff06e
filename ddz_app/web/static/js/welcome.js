// The screen before the table: the player's name, the ways to sit down, and the wait for a seat.

import { byId, recall, remember } from "./dom.js";
import { say, sayError } from "./language.js";
import { tableId } from "./table_line.js";

export class Welcome {
  #form = byId("welcome-form");
  /** The player's place in line, from 1. It is 0 while they are not waiting. */
  placeInLine = 0;
  /** The code of the refusal that cost the player their seat, if one did. */
  whyUnseated = "";
  /** The id of a table that the player is offered to return to. */
  wayBack = "";

  /** @param {{ sit: (withFriends: boolean) => void, sitAt: (table: string) => void, rename: () => void, stopWaiting: () => void }} on */
  constructor(on) {
    const { nickname, avatar } = this.#form.elements;
    ({ name: nickname.value, avatar: avatar.value } = recall("profile", { name: "", avatar: "male" }));
    this.#form.addEventListener("input", () => {
      remember("profile", this.profile);
      if (this.placeInLine) on.rename();
    });
    this.#form.addEventListener("submit", (/** @type {SubmitEvent} */ event) => {
      event.preventDefault();
      on.sit(event.submitter?.id === "friends");
    });
    byId("way-back").addEventListener("click", () => on.sitAt(this.wayBack));
    byId("stop-waiting").addEventListener("click", on.stopWaiting);
  }

  /** @returns {Profile} */
  get profile() {
    return { name: this.#form.elements.nickname.value, avatar: this.#form.elements.avatar.value };
  }

  /** The form stays hidden behind a progress bar while a reloaded page returns to its seat. */
  showForm() {
    this.#form.hidden = false;
  }

  /** @param {boolean} connecting */
  draw(connecting) {
    byId("loading").hidden = !this.#form.hidden;
    byId("unseated").hidden = !this.whyUnseated;
    byId("unseated").textContent = this.whyUnseated && sayError(this.whyUnseated);
    byId("solo").textContent = say(tableId() ? "join" : "playNow");
    byId("solo").classList.toggle("gold", !this.wayBack);
    byId("friends").hidden = tableId() !== "";
    byId("way-back").hidden = !this.wayBack;
    for (const id of ["solo", "friends", "way-back"]) byId(id).disabled = connecting;
    this.#form.classList.toggle("in-line", this.placeInLine > 0);
    byId("queue").hidden = !this.placeInLine;
    byId("queue-text").textContent = say("inQueue", this.placeInLine);
  }
}
