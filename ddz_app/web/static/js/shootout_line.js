// The shoot-out's connection. It finds the match again by the token in the page's address.

import { hideToast, toast } from "./dialogs.js";
import { recall, remember } from "./dom.js";
import { sayError } from "./language.js";
import { connect } from "./socket.js";

const RECONNECT_MS = 1500;

export const matchToken = () => location.hash.slice(1);
/** The token of the match that this browser played last, unless that match is over. */
export const unfinishedMatch = () => recall("match", "");

export class ShootoutLine {
  /** @type {ReturnType<typeof connect> | null} */
  #socket = null;
  /** @type {{ type: string, number?: number } | null} a message to send again if the connection lost it */
  #unanswered = null;
  #reconnectTimer = 0;
  #on;

  /** @param {{ state: (state: Shootout) => void, refused: (code: string) => void }} on */
  constructor(on) {
    this.#on = on;
  }

  /** @param {{ type: string } & Record<string, any>} message a start or a kick */
  ask(message) {
    this.#unanswered = message;
    if (this.#socket) this.#socket.send(message);
    else this.open();
  }

  open() {
    clearTimeout(this.#reconnectTimer);
    this.#socket = connect("/ws/penalty", {
      open: () => this.#socket?.send(this.#unanswered?.type === "start" ? this.#unanswered : { type: "resume", token: matchToken() }),
      message: (message) => (message.type === "state" ? this.#receive(message) : this.#refused(message.code)),
      dropped: () => {
        toast(sayError("offline"), true);
        this.#socket = null;
        this.#reconnectTimer = setTimeout(() => this.open(), RECONNECT_MS);
      },
    });
  }

  /** @param {Shootout} state */
  #receive(state) {
    hideToast();
    history.replaceState(null, "", `#${state.token}`);
    remember("match", state.winner ? "" : state.token);
    if (this.#unanswered?.number === state.number) return this.#socket?.send(this.#unanswered);
    this.#unanswered = null;
    this.#on.state(state);
  }

  /** A refusal closes the connection, and the next `ask` opens another. @param {string} code */
  #refused(code) {
    this.#socket?.close();
    this.#socket = this.#unanswered = null;
    if (code === "stale") return this.open(); // Another tab has taken that kick.
    if (code === "no_match") {
      if (unfinishedMatch() === matchToken()) remember("match", "");
      history.replaceState(null, "", location.pathname);
    }
    this.#on.refused(code);
  }
}
