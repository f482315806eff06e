// What a table sends. ddz_app/web/snapshots.py writes these.

type RuleOptions = Record<string, string | number | boolean>;
interface Options { brains: string[]; rules: string[]; rule_options: Record<string, RuleOptions>; upload_bytes: number; penalty_opponents: string[]; network_address: string | null }
interface Settings { brains: (string | null)[]; rules: string | null; first_bidder: string; countdown: boolean }
interface Profile { name: string; avatar: string }
interface Identity extends Profile { brain: string | null }
interface Player extends Identity {
  /** The number that identifies a person at this table. A robot has none. */
  number: number | null;
  auto: boolean;
  away: boolean;
  ready: boolean;
  idle: boolean;
  practising: boolean;
  /** The robot that holds the seat's cards, if this person came after the deal. */
  stand_in: Identity | null;
  total: number;
}
/** `ranks` lists the deck's ranks, from the lowest. */
interface Rules { name: string; options: RuleOptions; ranks: string }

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
  /** The time left includes any pause before the turn, so it may be more than `turn_seconds`. */
  seconds_left: number | null;
  turn_seconds: number;
  dealt_in: boolean;
  players: Identity[];
  rules: Rules;
  practice: boolean;
  save_failed: boolean;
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
  /** The cards left, minus the handicap for a farmer. */
  cards_to_go: number[];
  /** Null with three players. */
  handicap: number | null;
  shown: (Turn | null)[];
  latest: Turn | null;
  /** Whether the countdown made the latest move for this player. */
  timed_out: boolean;
  bids: number[];
  words: string[];
  can_pass: boolean;
  can_play: boolean;
  result: Result | null;
}
/** During practice, `you`, `players` and `game` describe the practice game, and `host` is null. */
interface State {
  type: "state";
  you: number;
  host: number | null;
  players: Player[];
  game: Game | null;
  settings: Settings;
  next_rules: Rules;
  /** Whether the table's own game is under way. */
  table_in_play: boolean;
  /** What will have changed at the next deal, if that deal will set the running scores back to 0. */
  scores_restart: "seats" | "players" | null;
  /** Whether the others may go on without this player, now or in a few seconds. */
  warned: boolean;
}
/** The player's hand, split into planned moves. */
interface Arrangement { type: "arrangement"; wild: Wild; moves: Move[] }
interface Hints { type: "hints"; ply: number; moves: (Move & Preferred)[] }
interface Readings { type: "readings"; ply: number; moves: Move[] }
interface Refusal { type: "error" | "goodbye"; code: string }
type Notice =
  | { type: "notice"; code: "left" | "freed"; seat: number; name: string }
  | { type: "notice"; code: "new_rules" | "new_settings"; rules: string }
  | { type: "notice"; code: "compiling" | "stood_in" | "place_lost" };
type TableMessage = State | Hints | Arrangement | Readings | Review | Refusal | Notice | { type: "waiting"; place: number; token: string } | { type: "seated"; table: string; token: string };
