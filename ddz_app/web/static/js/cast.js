// What the players of a past game are called.

import { say } from "./language.js";
import { nameOfOffer } from "./offers.js";

const UNNAMED = "player"; // A record gives this name to a person who entered none.

/** The name to show for a seat. No two seats get the same name. @param {Cast} cast @param {number} seat */
export function nameInCast({ names, robots, seat: own }, seat) {
  const name = names[seat];
  if (seat === own) return say("you");
  if (robots.includes(seat)) return name ? say("robotOfLevel", say(`robot${seat}`), nameOfOffer("brain", name)) : say(`robot${seat}`);
  if (!name || name === UNNAMED) return say("guest", seat + 1);
  return names.filter((each) => each === name).length > 1 ? `${name} ${seat + 1}` : name;
}
