import { recall, remember } from "./dom.js";
import { WORDS } from "./words.js";

export let language = recall("language", navigator.language.startsWith("zh") ? "zh" : "en");

/** @param {string} key @param {...(string | number)} values */
export function say(key, ...values) {
  return WORDS[key][language === "zh" ? 1 : 0].replace(/\{(\d)\}/g, (_, at) => String(values[at]));
}

/** @param {string} code @param {string} cause a detail that only some errors show */
export const sayError = (code, cause = "") => say(`error.${code}` in WORDS ? `error.${code}` : "error.other", cause);

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** Fill in the page's fixed text, now and after each switch of language. @param {() => void} onSwitch */
export function translatePage(onSwitch) {
  const translate = () => {
    document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
    for (const element of document.querySelectorAll("[data-text]")) {
      element.textContent = say(element.getAttribute("data-text") ?? "", element.getAttribute("value") ?? "");
    }
    for (const element of document.querySelectorAll("[data-label]")) {
      const label = say(element.getAttribute("data-label") ?? "");
      element.setAttribute("aria-label", label);
      if (element.tagName === "BUTTON") element.setAttribute("title", label);
    }
  };
  for (const element of document.querySelectorAll(".language")) {
    element.addEventListener("click", () => {
      language = language === "zh" ? "en" : "zh";
      remember("language", language);
      translate();
      onSwitch();
    });
  }
  translate();
}
