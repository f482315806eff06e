// Requests outside the WebSocket, and the key under which the server keeps this browser's games.

import { hideToast, toast } from "./dialogs.js";
import { pause, recall, remember } from "./dom.js";
import { sayError } from "./language.js";

export const RETRY_MS = 2000;
export const REFUSED = 422;
const OPTIONS_TIMEOUT_MS = 10000;
/** @type {Record<number, string>} */
const CODES = { 413: "too_large", 429: "busy" };

const newKey = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
/** @type {string} */
export const playerKey = recall("key", newKey());
remember("key", playerKey);

/** A failed request. Its message is in the player's language. */
export class Failure extends Error {
  /** @param {number} status 0 if there was no answer @param {{ code?: string, line?: number, cause?: string }} detail */
  constructor(status, { code = "other", line = 0, cause = "" } = {}) {
    super(sayError(status ? (CODES[status] ?? code) : "unreachable", String(line)));
    this.status = status;
    /** The server's own words, in English. */
    this.detail = cause;
  }
}

/**
 * Send a GET, or a POST if there is a body. Anything but a good answer throws a `Failure`.
 * @param {string} path @param {Blob | object} [body] @param {AbortSignal} [signal] @returns {Promise<any>}
 */
export async function request(path, body, signal) {
  const headers = { "Player-Key": playerKey, "Content-Type": "application/json" };
  const sent = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(path, { headers, signal, ...sent }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  throw new Failure(response?.status ?? 0, reply?.detail);
}

/** @param {Error} error */
export const complain = (error) => toast(error.message);

/**
 * Repeat a request until it is answered. This throws only if the server refuses it, or if `signal` aborts it.
 * @param {string} path @param {object} [body] @param {AbortSignal} [signal] @returns {Promise<any>}
 */
export async function keepAsking(path, body, signal) {
  signal?.addEventListener("abort", hideToast);
  for (;;) {
    try {
      const reply = await request(path, body, signal ?? AbortSignal.timeout(OPTIONS_TIMEOUT_MS));
      hideToast();
      return reply;
    } catch (error) {
      if (signal?.aborted || /** @type {Failure} */ (error).status === REFUSED) throw error;
      toast(sayError("retrying"), true);
      await pause(RETRY_MS);
    }
  }
}
