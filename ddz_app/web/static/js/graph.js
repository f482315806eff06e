// A graph of one seat's win probability over the turns of a game.

import { fill, make, styled, svg } from "./dom.js";
import { say } from "./language.js";

export class Graph {
  #lines = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  #dots = make("div");
  element = make("div", "graph", this.#lines, this.#dots, make("span", "top", "100%"), make("span", "", "0%"));
  #steps;

  /** @param {number} steps @param {(step: number) => void} onPick */
  constructor(steps, onPick) {
    this.#steps = steps;
    Object.assign(this.element, { role: "img", ariaLabel: say("chanceOfWinning") });
    this.element.addEventListener("click", (event) => {
      const { left, width } = this.#lines.getBoundingClientRect();
      onPick(Math.round(((event.clientX - left) / width) * steps));
    });
  }

  /** @param {{ step: number, chance: number, mistake: boolean }[]} points in order @param {number} current */
  draw(points, current) {
    const line = points.map(({ step, chance }) => `${step / this.#steps},${1 - chance}`).join(" ");
    const x = String(current / this.#steps);
    fill(this.#lines, svg("path", { d: "M0 .5H1", class: "even" }), svg("path", { d: `M${x} 0V1`, class: "now" }), svg("polyline", { points: line }));
    const dots = points.map(({ step, chance, mistake }) => {
      const dot = styled(make("i", mistake ? "mistake" : ""), { x: step / this.#steps, y: chance });
      dot.classList.toggle("current", step === current);
      return dot;
    });
    fill(this.#dots, ...dots);
  }
}
