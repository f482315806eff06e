// Plain names and explanations for the robots, rule sets and opponents that the server offers.

import { showPanel } from "./dialogs.js";
import { byId, fill, make } from "./dom.js";
import { say } from "./language.js";
import { WORDS } from "./words.js";

/** @typedef {"brain" | "rules" | "opponent"} Kind */

/** The server never offers a custom robot or rule set under a built-in name. @param {Kind} kind @param {string} label */
const isBuiltIn = (kind, label) => `${kind}.${label}` in WORDS && !label.includes(".");

/** Rules that were typed as options, such as `happy,spring=false`. @param {Kind} kind @param {string} label */
const isTyped = (kind, label) => kind === "rules" && label.includes("=") && !label.includes(".");

/** @param {Kind} kind @param {string} label */
export function nameOfOffer(kind, label) {
  if (isTyped(kind, label)) return say("rules.custom");
  return isBuiltIn(kind, label) ? say(`${kind}.${label}`) : label;
}

/** In a list, typed rules are told apart by their options. @param {Kind} kind @param {string} label */
const fullNameOf = (kind, label) => nameOfOffer(kind, label) + (isTyped(kind, label) ? ` (${label})` : "");

/**
 * Fill a select in the present language, and explain its choice in the note that follows its label.
 * @param {HTMLSelectElement} select @param {Kind} kind @param {string[]} labels @param {string | null} chosen
 */
export function showOffers(select, kind, labels, chosen) {
  const texts = labels.map((label) => fullNameOf(kind, label));
  if (texts.join() !== [...select.options].map((option) => option.text).join()) {
    fill(select, ...labels.map((label, at) => new Option(texts[at], label)));
  }
  select.value = chosen !== null && labels.includes(chosen) ? chosen : labels[0];
  const note = select.closest("label")?.nextElementSibling;
  if (note) note.textContent = summaryOf(kind, select.value);
}

/** @param {Kind} kind @param {string} label */
const summaryOf = (kind, label) => say(`${kind}.${label}.about` in WORDS ? `${kind}.${label}.about` : "ownOffer");

/** @param {RuleOptions} options */
function listOfRules(options) {
  const moot = { ...(options.four_kickers === "none" && { rocket_with_two: false }), ...(options.doubling === "none" && { super_double: false, bottom_after_doubling: false }) };
  const inForce = { players: options.players, wild_cards: false, auction: options.auction, ...options, ...moot }; // What matters most comes first.
  const keys = Object.entries(inForce).map(([option, value]) => {
    const key = `option.${option}.${value}`;
    return options.players === 2 && `${key}.two` in WORDS ? `${key}.two` : key;
  });
  const lines = keys.filter((key) => key in WORDS).flatMap((key) => say(key).split("\n"));
  return make("ul", "", ...lines.map((line) => make("li", "", line)));
}

/** @param {Rules} rules */
export function showRules({ name, options }) {
  showPanel(byId("rules"), [make("h2", "", nameOfOffer("rules", name)), listOfRules(options)]);
}

/** Every rule set on offer, to be read without choosing it. @param {Options} offered */
export function showRuleBook({ rules, rule_options }) {
  const entries = rules.map((name) => {
    const summary = make("summary", "", make("strong", "", fullNameOf("rules", name)), make("small", "", summaryOf("rules", name)));
    return make("details", "", summary, listOfRules(rule_options[name]));
  });
  showPanel(byId("rules"), [make("h2", "", say("rules")), ...entries]);
}
