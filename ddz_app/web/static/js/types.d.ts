// What a table sends. ddz_app/web/snapshots.py writes these.

/** `seats` has their number under each of `rules`. */
interface Options { brains: string[]; rules: string[]; seats: Record<string, number>; upload_bytes: number; penalty_opponents: string[]; network_address: string | null }
interface Settings { brains: (string | null)[]; rules: string | null; first_bidder: string; countdown: boolean }
interface Profile { name: string; avatar: string }
interface Identity extends Profile { brain: string | null }
/** `stand_in` is the robot that has the seat's cards, if this person came after the deal. */
interface Player extends Identity { auto: boolean; away: boolean; ready: boolean; idle: boolean; stand_in: Identity | null; total: number }
/** `ranks` are those of the deck, from the lowest. */
interface Rules { name: string; options: Record<string, string | number | boolean>; ranks: string }

/** The wild rank. It is null until the landlord is settled, and under rules without wild cards. */
type Wild = string | null;
/**
 * Cards are numbered 0 to 53: four to a rank from the 3s up, then the two jokers.
 * `stood_for` has a rank for each of `cards`, which is the card's own unless it is wild.
 */
interface Move { kind: string; rank: string; bid: number; cards: number[]; stood_for: string; declined?: string }
interface Turn extends Move { seat: number }
interface Preferred { preference: number }
interface Result { scores: number[]; hands: number[][]; bombs: { kind: string; factor: number }[]; spring: boolean }

type Phase = "bidding" | "doubling" | "playing" | "over";
interface Game {
  phase: Phase;
  deal: number;
  ply: number;
  turn: number | null;
  /** It includes any pause before the turn, so it may be more than `turn_seconds`. */
  seconds_left: number | null;
  turn_seconds: number;
  dealt_in: boolean;
  players: Identity[];
  rules: Rules;
  practice: boolean;
  hand: number[];
  unseen: string;
  bottom: number[];
  wild: Wild;
  landlord: number | null;
  bid: number;
  doubles: (number | null)[];
  stakes: number[];
  multiplier: number;
  cards_left: number[];
  /** Those left, less a farmer's handicap. */
  cards_to_go: number[];
  /** Null with three players. */
  handicap: number | null;
  shown: (Turn | null)[];
  latest: Turn | null;
  bids: number[];
  words: string[];
  can_pass: boolean;
  can_play: boolean;
  result: Result | null;
}
interface State { type: "state"; you: number; host: number; settings: Settings; next_rules: Rules; players: Player[]; game: Game | null }
interface Hints { type: "hints"; ply: number; moves: (Move & Preferred)[] }
interface Readings { type: "readings"; ply: number; moves: Move[] }
interface Refusal { type: "error" | "goodbye"; code: string }
type Notice =
  | { type: "notice"; code: "left" | "freed"; seat: number; name: string }
  | { type: "notice"; code: "new_rules" | "new_settings"; rules: string }
  | { type: "notice"; code: "compiling" | "not_saved" | "stood_in" | "place_lost" };
type TableMessage = State | Hints | Readings | Review | Refusal | Notice | { type: "waiting"; place: number; token: string } | { type: "seated"; table: string; token: string };
