// The connection to a table. The page's address names the table, and the browser keeps a token for its place there.

import { toast } from "./dialogs.js";
import { recall, remember } from "./dom.js";
import { playerKey } from "./http.js";
import { sayError } from "./language.js";
import { connect } from "./socket.js";

const RECONNECT_MS = 1500;
const KEPT_SEATS = 20;

export const tableId = () => location.hash.slice(1);
/** @returns {[string, string][]} pairs of a table and a token, latest first */
const seats = () => recall("seats", []);
const otherSeats = () => seats().filter(([table]) => table !== tableId());
export const token = () => seats().find(([table]) => table === tableId())?.[1] ?? null;

/** @param {string} secret @param {string} table */
export function keepPlace(secret, table = tableId()) {
  history.replaceState(null, "", `#${table}`);
  remember("seats", [[table, secret], ...otherSeats()].slice(0, KEPT_SEATS));
}

export function forgetTable() {
  remember("seats", otherSeats());
  history.replaceState(null, "", "/");
}

export class TableLine {
  /** @type {ReturnType<typeof connect> | null} */
  #socket = null;
  #reconnectTimer = 0;
  #page;

  /** @param {{ profile: () => Profile, settings: () => Settings, receive: (message: TableMessage) => void }} page */
  constructor(page) {
    this.#page = page;
  }

  /** True from `open` until `close`, even while the line is reconnecting. */
  get isInUse() {
    return this.#socket !== null;
  }

  /** Join the table in the page's address, or open a new table if the address names none. */
  open() {
    this.close();
    this.#socket = connect("/ws", {
      open: () => {
        const me = { profile: this.#page.profile(), key: playerKey };
        if (tableId()) this.send({ type: "join", table: tableId(), token: token(), wait: true, ...me });
        else this.send({ type: "create", settings: this.#page.settings(), ...me });
      },
      message: this.#page.receive,
      dropped: () => {
        toast(sayError("offline"), true);
        this.#reconnectTimer = setTimeout(() => this.open(), RECONNECT_MS);
      },
    });
  }

  /** @param {object} message */
  send(message) {
    this.#socket?.send(message);
  }

  close() {
    clearTimeout(this.#reconnectTimer);
    this.#socket?.close();
    this.#socket = null;
  }
}
