// Dialogs whose buttons stay on screen while the rest scrolls, and the toast.

import { button, byId, fill, make } from "./dom.js";
import { say } from "./language.js";

const TOAST_MS = 2600;
// A toast's time for each byte. Counting bytes shows a Chinese sentence about as long as an English one.
const READING_MS = 55;
let toastTimer = 0;

/**
 * @param {HTMLDialogElement} dialog
 * @param {(Node | string | false | null)[]} content
 * @param {(Node | false)[]} buttons which come before Close
 */
export function showPanel(dialog, content, buttons = []) {
  const close = button(say("close"), () => dialog.close());
  show(dialog, content, [...buttons, close]);
}

/** @param {HTMLDialogElement} dialog @param {(Node | string | false | null)[]} content @param {(Node | false)[]} buttons */
function show(dialog, content, buttons) {
  const notice = byId("toast");
  fill(dialog, make("div", "content", ...content), make("div", "buttons", ...buttons));
  if (!dialog.open) dialog.showModal();
  if (notice) putOnTop(notice);
}

/**
 * Move the element into the top dialog, since a modal dialog covers everything outside it.
 * @param {HTMLElement} element
 */
function putOnTop(element) {
  const top = [...document.querySelectorAll("dialog[open]")].at(-1);
  (top ?? document.body).append(element);
  top?.addEventListener("close", () => element.isConnected && putOnTop(element), { once: true });
}

/** The browser's own `confirm` blocks the page, so the server's pings would go unanswered. @param {string} question @param {string} yes @param {() => void} onYes */
export function confirmFirst(question, yes, onYes) {
  const dialog = byId("question");
  const agree = () => {
    dialog.close();
    onYes();
  };
  show(dialog, [make("p", "", question)], [button(say("cancel"), () => dialog.close()), button(yes, agree, "gold")]);
}

/** @param {string} text @param {boolean} lasting until `hideToast` */
export function toast(text, lasting = false) {
  hideToast();
  const element = make("div", "toast", text);
  Object.assign(element, { id: "toast", role: "alert" });
  putOnTop(element);
  if (!lasting) toastTimer = setTimeout(hideToast, Math.max(TOAST_MS, READING_MS * new Blob([text]).size));
}

export function hideToast() {
  clearTimeout(toastTimer);
  byId("toast")?.remove();
}
