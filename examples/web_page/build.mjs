// Put the robot inside the page, so that it opens with a double click: browsers refuse to import a module
// from a local file.
//
//     ddz export hard --to js --out robot
//     node examples/web_page/build.mjs robot/ddz.mjs > game.html
//
// On any static host, index.html and ddz.mjs work side by side as they are.
import { readFileSync } from "node:fs";

const page = readFileSync(new URL("index.html", import.meta.url), "utf8");
const robot = readFileSync(process.argv[2] ?? "ddz.mjs", "utf8");
process.stdout.write(page.replace('import { loadRobot } from "./ddz.mjs";', () => robot));
