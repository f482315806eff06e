// Three robots play one deal of a tiny game, which can only say yes or no to a move. In the export's folder:
//
//     node ddz_example/game.mjs

import { loadRobot } from "../ddz.mjs";

// #include example_game.js

playDeal(await loadRobot());
