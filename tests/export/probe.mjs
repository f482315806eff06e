// node probe.mjs ddz.mjs probe.wasm LAYOUT: for each line of JSON, what the module says of that position.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const FIELDS =
  "hand moves bids bottom rules role played left to_beat to_beat_by bombs allowed wild handicap stake".split(" ");
const [module, wasm, layout] = process.argv.slice(2);
const robot = await (await import(pathToFileURL(module))).loadRobot();
const c = (await WebAssembly.instantiate(readFileSync(wasm))).instance.exports;
const position = c.memory.grow(64) * 65536, rows = position + 2 ** 21, bytes = Buffer.from(c.memory.buffer);

for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const { temperature, seed, ...fields } = JSON.parse(line);
  const given = Object.fromEntries(Object.entries(fields).filter(([, text]) => text));
  FIELDS.forEach((field, at) => {
    bytes.writeUInt32LE(position + 4096 * (at + 1), position + 4 * at);
    bytes.write(`${given[field] ?? ""}\0`, position + 4096 * (at + 1));
  });
  const features = bytes.subarray(rows, rows + c.probe_features(position, Number(layout), rows));
  const { moves, winChance } = robot.rank(given), move = robot.act(given, { temperature, seed });
  const ranked = moves.map((choice) => [choice.move, choice.preference]);
  const digest = createHash("sha256").update(features).digest("hex");
  console.log(JSON.stringify([robot.legalMoves(given), digest, move, ranked, winChance]));
}
