// What the server sends. ddz_app/web/snapshots.py and shootout.py write these.

interface Options { brains: string[]; rules: string[]; penalty_opponents: string[]; network_address: string | null }
interface Settings { brains: (string | null)[]; rules: string | null; first_bidder: string; countdown: boolean }
interface Profile { name: string; avatar: string }
interface Player extends Profile { brain: string | null; auto: boolean; away: boolean; ready: boolean; total: number }

/** Cards are numbered 0 to 53: four to a rank from the 3s up, then the two jokers. */
interface Move { kind: string; rank: string; bid: number; cards: number[] }
interface Turn extends Move { seat: number }
interface Preferred { preference: number }
interface Result { scores: number[]; hands: number[][]; spring: boolean }

interface Game {
  phase: "bidding" | "playing" | "over";
  deal: number;
  ply: number;
  turn: number | null;
  seconds_left: number | null;
  dealt_in: boolean;
  hand: number[];
  unseen: string;
  bottom: number[];
  landlord: number | null;
  bid: number;
  multiplier: number;
  cards_left: number[];
  shown: (Turn | null)[];
  latest: Turn | null;
  bids: number[];
  can_pass: boolean;
  can_play: boolean;
  result: Result | null;
}
interface State { type: "state"; you: number; host: number; settings: Settings; players: Player[]; game: Game | null }
interface Hints { type: "hints"; ply: number; moves: (Move & Preferred)[] }
interface Step { hands: number[][]; bidding: boolean; turn: Turn & Preferred; better: (Move & Preferred) | null }
interface Review { type: "review"; landlord: number; steps: Step[]; record: string }
interface Notice { type: "error" | "goodbye"; code: string }
type TableMessage = State | Hints | Review | Notice | { type: "seated"; table: string; token: string };

type Side = "red" | "blue";
interface Kick { side: Side; shot: string; dive: string; outcome: "goal" | "saved" | "wide" }
interface Shootout {
  type: "state";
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
