// What the server sends for reviews, past games, puzzles and the shoot-out. ddz_app/web/review.py,
// record_files.py, store.py, puzzle_book.py and shootout.py write these.

interface Step {
  hands: number[][];
  phase: Phase;
  bidding: boolean;
  wild: Wild;
  handicap: number | null;
  cards_to_go: number[];
  to_beat: Turn | null;
  turn: Turn;
  has_choice: boolean;
  unchosen: boolean;
}
/** Who played. `seat` is the viewer's own seat, if the viewer played. */
interface Cast { names: string[]; robots: number[]; seat?: number | null }
interface Review extends Cast {
  type: "review";
  landlord: number | null;
  steps: Step[];
  record: string;
  scores: number[] | null;
  can_play_on: boolean;
}
/** The estimates for one move. `cost` is the win probability that it loses, and `score_cost` the points. */
interface Value { win_chance: number; score: number; score_ci: number; cost: number; score_cost: number; loses_chances: boolean; mistake: boolean }
interface Cost { played: Value; best: Value; best_move: Omit<Move, "cards"> & { ranks: string }; decided: "won" | "lost" | null }
interface Resumption { record: string; turn: number; seat: number }
interface PastGame { id: number; ended: number; rules: string; is_landlord: number; score: number; is_oldest: number }
interface MyGames { games: PastGame[]; record: { is_landlord: number; games: number; wins: number; score: number }[] }
interface FiledGame extends Cast { record: string; rules: string; seats: number; landlord_won: boolean | null }

interface Puzzle { hands: string[]; grade: string }
interface Attempt { hands: number[][]; shown: (Turn | null)[]; over: boolean; winnable: boolean; can_pass: boolean; hint: string | null }

type Side = "red" | "blue";
interface Kick { side: Side; shot: string; dive: string; outcome: "goal" | "saved" | "wide" }
interface Shootout {
  type: "state";
  token: string;
  side: Side;
  number: number;
  kick: Kick | null;
  lines: Record<string, string>[];
  goals: Record<Side, boolean[]>;
  winner: Side | null;
  kicking: Side;
  round: number;
  your_part: "shoot" | "save" | null;
  habits: number[] | null;
}
