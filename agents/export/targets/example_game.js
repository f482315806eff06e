const RANKS = "3456789TJQKA2BR";

/** The game's rule: a move is cards of one rank, and a reply has as many cards of a higher rank. */
function canPlay(move, toBeat) {
  if (move === "pass") return toBeat !== "";
  if (!RANKS.includes(move[0]) || move !== move[0].repeat(move.length)) return false;
  return !toBeat || (move.length === toBeat.length && RANKS.indexOf(move[0]) > RANKS.indexOf(toBeat[0]));
}

function playDeal(robot) {
  const hands = ["3334455667789TJQKA2R", "344566789TJQKA22B", "578899TTJJQQKKAA2"], moves = [];
  let toBeat = "", leader = 0;
  while (hands.every((hand) => hand)) {
    const seat = moves.length % 3;
    if (seat === leader) toBeat = "";
    const move = robot.act({ hand: hands[seat], moves, allowed: (offered) => canPlay(offered, toBeat) });
    console.log(`Seat ${seat} plays ${move}`);
    moves.push(move);
    if (move === "pass") continue;
    hands[seat] = hands[seat].replace(move, ""); // the hand is sorted, so cards of a rank are together
    toBeat = move;
    leader = seat;
  }
  console.log(hands[0] ? "The farmers win." : "The landlord wins.");
}
