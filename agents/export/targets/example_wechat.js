// Three robots play one deal of a tiny game, which can only say yes or no to a move. With the export in the
// folder "robot" of your package, add this line to your game.js, and watch the console:
//
//     require("./robot/ddz_example/game.js");

const { loadRobot } = require("../ddz.js");

// #include example_game.js

loadRobot("robot").then(playDeal);
