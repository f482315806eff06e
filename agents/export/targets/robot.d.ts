/** Text such as "33456TJQB", or a list such as ["3", "10", "J"]. B is the small joker and R the big one. */
export type Cards = string | readonly string[];

export type Preset = "classic" | "rlcard" | "botzone" | "happy" | "competitive" | "wild" | "two-player";
export type Role = "landlord" | "farmer_down" | "farmer_up";
export type Kickers = "both" | "singles" | "pairs" | "none";

/** A preset, changed by any of these options. */
export interface Rules {
  base?: Preset;
  rocket_with_two?: boolean;
  both_jokers_as_kickers?: boolean;
  repeated_kickers?: boolean;
  shuttles?: boolean;
  triple_kickers?: Kickers;
  four_kickers?: Kickers;
  fours_as_kickers?: boolean;
  spring?: boolean;
  all_pass?: "redeal" | "first_bidder";
  auction?: "points" | "call_and_grab";
  doubling?: "none" | "together" | "farmers_first";
  super_double?: boolean;
  bottom_after_doubling?: boolean;
  no_shuffle?: boolean;
  wild_cards?: boolean;
  players?: 2 | 3;
}

/** What the player to act knows. */
export interface Position {
  /** The cards held now. A landlord's hand includes the bottom once it is shown. */
  hand: Cards;
  /** Every move so far, from the landlord's first: a list, or "33,55,pass". A pass is "pass", "" or []. */
  moves?: string | readonly Cards[];
  /**
   * Every bid, call and double, in order: 0 to 3, "pass", "call", "grab", "double" and so on.
   * Write "?" for a double or a bid of points that you do not know. Once the landlord has 20 cards, `bids`
   * may be left out.
   */
  bids?: string | readonly (number | string | null)[];
  /**
   * The stake, in place of `bids`: 0 before any bid, and then the highest bid. Under call and grab, it is 1
   * after the call, and each grab doubles it.
   */
  stake?: number;
  /** The three bottom cards, once they are shown. */
  bottom?: Cards;
  /** Such as "happy", "happy,spring=false" or { base: "happy", spring: false }. */
  rules?: string | Rules;
  /** The role is needed with `played`, and otherwise checked if given. "bidder" is anyone before the play. */
  role?: Role | "bidder";
  /** In place of `moves`: the cards played, either all together or each player's in the order of `left`. */
  played?: Cards | readonly [Cards, Cards] | readonly [Cards, Cards, Cards];
  /** With `played`: the cards left for landlord, farmer_down and, with three players, farmer_up. */
  left?: string | readonly number[];
  /** With `played`: the move to beat, or none for a lead. */
  to_beat?: Cards;
  /** The role that played `to_beat`; by default the previous player. */
  to_beat_by?: Role;
  /** With `played`: the bombs and rockets so far. */
  bombs?: number;
  /**
   * What your game would accept now: a list in the forms of `moves` or `bids`, or your own check, which is
   * asked about each of the `candidates`. The robot then answers with an allowed move, and `moves` and `bids`
   * are taken on trust.
   */
  allowed?: string | readonly (Cards | number)[] | ((move: string) => boolean);
  /** The wild rank, such as "7", under rules that have one, once the auction is over. */
  wild?: string | number;
  /** With two players, how many cards the farmer need not play, from 1 to 5. It is optional with `bids`. */
  handicap?: number;
}

/** How to sample a move from the policy. The same position and seed give the same move. */
export interface Draw {
  /** Above 0 and at most 100. The higher it is, the more random and the weaker the play. */
  temperature: number;
  /** From 0, the default, to 2 ** 32 - 1. */
  seed?: number;
}

export interface Advice {
  move: string;
  /** The index of the move's first entry in `allowed`, if that is a list or text. */
  index?: number;
  /** Best first. `preference` is the move's probability; over all legal moves, these sum to 1. */
  moves: { move: string; preference: number; index?: number }[];
  /** The win probability for the side of the player to act. */
  winChance: number;
}

/**
 * A move is "33344", "pass", "bid 2", "call" and so on. A star follows each rank that a wild stands for: with
 * 7 wild, "5555*" is the cards 5557. An impossible position throws a DdzError.
 */
export interface Robot {
  /** The best move, or a sampled one if `draw` is given. */
  act(position: Position, draw?: Draw): string;
  /** The `top` moves, five by default. */
  rank(position: Position, top?: number): Advice;
  /** The legal moves, each with its cards in rising order. */
  legalMoves(position: Position): string[];
  /**
   * The moves that an `allowed` function is asked about: the pass, each move that the hand holds under any
   * rule set, and the whole hand. Before the first card is played, the list ends with every bid, call and
   * double, and has moves of cards only for a landlord who holds 20.
   */
  candidates(position: Position): string[];
}

export class DdzError extends Error {
  code: "bad_argument" | "bad_weights" | "bad_rules" | "bad_position";
}
