// WeChat mini games have no TextEncoder, and some accept no syntax newer than ES2017, so the code below uses
// neither.

const CODES = ["ok", "bad_argument", "bad_weights", "bad_rules", "bad_position"];
// These fields and sizes follow the structs of ddz.h, as laid out with 32-bit pointers.
const FIELDS = [
  "hand", "moves", "bids", "bottom", "rules", "role", "played", "left", "to_beat", "to_beat_by", "bombs", "allowed",
  "wild", "handicap", "stake",
];
const MAX_MOVES = 4500, MOVE_SIZE = 32, CHOICE_SIZE = 48, ERROR_SIZE = 160, ROBOT_SIZE = 32;
const MAX_TEXT = 4096, MAX_ALLOWED_TEXT = 1048576;
const MAX_SEED = 0xffffffff, PAGE = 65536;
const POSITION_SIZE = 4 * (FIELDS.length + 2); // `can_play` and `context` come last, and stay null here
const SEPARATORS = /[,，、;；\r\n]/g;

class DdzError extends Error {
  constructor(code, message) {
    super(message);
    this.name = "DdzError";
    this.code = code;
  }
}

/** Make a robot from `c`, the exports of the WebAssembly runtime, and the bytes of its weights. */
function openRobot(c, weights) {
  // All buffers go in new pages of memory, since iOS exports no globals that tell where the heap starts.
  const firstFree = c.memory.buffer.byteLength;
  let end = firstFree;
  const reserve = (size) => {
    const start = Math.ceil(end / 64) * 64;
    end = start + size;
    return start;
  };
  const [robot, error, count, chance, position, choices, stored] = [
    ROBOT_SIZE, ERROR_SIZE, 4, 8, POSITION_SIZE, MAX_MOVES * CHOICE_SIZE, weights.length,
  ].map(reserve);
  const limits = FIELDS.map((field) => (field === "allowed" ? MAX_ALLOWED_TEXT : MAX_TEXT));
  const texts = limits.map((limit) => reserve(limit + 8));
  c.memory.grow(Math.ceil((end - firstFree) / PAGE));
  const bytes = new Uint8Array(c.memory.buffer), numbers = new DataView(c.memory.buffer);

  const check = (status) => {
    if (status) throw new DdzError(CODES[status], readText(bytes, error));
  };
  const write = (given) => {
    const hasCheck = given && typeof given.allowed === "function";
    const fields = asTexts(hasCheck ? Object.assign({}, given, { allowed: accepted(given) }) : given || {});
    FIELDS.forEach((field, at) => {
      writeText(bytes, texts[at], fields[field], limits[at]);
      numbers.setUint32(position + 4 * at, texts[at], true);
    });
    return position;
  };
  // `list` calls a function of ddz.h that fills the choices. An `allowed` function may itself call the robot
  // and overwrite the buffers, so `write`, which runs it, comes first.
  const listed = (given, most, list) => {
    const written = write(given), hasList = given.allowed != null && typeof given.allowed !== "function";
    numbers.setInt32(count, Math.min(most, MAX_MOVES), true);
    check(list(written));
    return Array.from({ length: numbers.getInt32(count, true) }, (_, at) => {
      const start = choices + at * CHOICE_SIZE;
      const choice = { move: readText(bytes, start), preference: numbers.getFloat64(start + MOVE_SIZE, true) };
      return hasList ? Object.assign(choice, { index: numbers.getInt32(start + MOVE_SIZE + 8, true) }) : choice;
    });
  };
  const movesFrom = (list, given) =>
    listed(given || {}, MAX_MOVES, (written) => list(written, choices, count, error)).map((choice) => choice.move);
  const candidates = (given) => movesFrom(c.ddz_candidates, Object.assign({}, given, { allowed: null }));
  const accepted = (given) => acceptedBy(given.allowed, candidates(given));

  bytes.set(weights, stored);
  check(c.ddz_open(robot, stored, weights.length, error));
  return {
    act(given, options) {
      const draw = asDraw(options || {});
      if (draw) check(c.ddz_sample(robot, write(given), draw.temperature, draw.seed, choices, error));
      else check(c.ddz_act(robot, write(given), choices, error));
      return readText(bytes, choices);
    },
    rank(given, top = 5) {
      if (!(top >= 1)) throw new DdzError("bad_argument", "top must be 1 or more");
      const moves = listed(given || {}, top, (written) => c.ddz_rank(robot, written, choices, count, chance, error));
      return { move: moves[0].move, index: moves[0].index, moves, winChance: numbers.getFloat64(chance, true) };
    },
    legalMoves: (given) => movesFrom(c.ddz_legal_moves, given),
    candidates,
  };
}

/**
 * Return the offered moves that `canPlay` accepts. Once it accepts any cards, the card play has begun, so it
 * is not asked about bids, calls or doubles.
 */
function acceptedBy(canPlay, offered) {
  const isWord = (move) => /^[a-z]/.test(move), moves = [];
  for (const move of offered) {
    if (moves.length && !isWord(moves[moves.length - 1]) && isWord(move)) break;
    const answer = canPlay(move);
    if (answer && typeof answer.then === "function")
      throw new DdzError("bad_position", "allowed: the check must answer at once, so it cannot be async");
    if (answer) moves.push(move);
  }
  if (moves.length) return moves;
  throw new DdzError("bad_position", "allowed: your check accepts none of the moves offered, not even pass");
}

function checkKeys(given, keys, code) {
  const unknown = Object.keys(given).find((key) => !keys.includes(key));
  if (unknown) throw new DdzError(code, `unknown key "${unknown}"; the keys are ${keys.join(", ")}`);
}

/** The temperature and the seed, or null for the best move. C checks the temperature's range. */
function asDraw(options) {
  checkKeys(options, ["temperature", "seed"], "bad_argument");
  const temperature = options.temperature, seed = options.seed == null ? 0 : options.seed;
  if (temperature == null && options.seed == null) return null;
  if (temperature == null) throw new DdzError("bad_argument", "seed: it has no effect without a temperature");
  if (typeof temperature !== "number") throw new DdzError("bad_argument", "temperature: it must be a number");
  if (!Number.isInteger(seed) || seed < 0 || seed > MAX_SEED)
    throw new DdzError("bad_argument", `seed: it must be a whole number from 0 to ${MAX_SEED}`);
  return { temperature, seed };
}

/** A position's fields as C takes them. */
function asTexts(given) {
  checkKeys(given, FIELDS, "bad_position");
  const text = (value) => (value == null ? "" : String(value));
  const cards = (some) => (Array.isArray(some) ? some.join(" ") : text(some));
  const move = (some) => cards(some).trim().replace(SEPARATORS, " ") || "pass";
  const list = (entries, asText) =>
    Array.isArray(entries) ? entries.map((each) => asText(each).replace(SEPARATORS, " ")).join(",") : text(entries);
  // An entry of an array is always one move, but C may split text at its spaces. So in `moves` the spaces
  // become U+FEFF, which separates cards but not moves. A lone entry of `allowed` is repeated, since C does
  // not split that field at spaces if it has a comma.
  const joinedMove = (some) => move(some).replace(/\s+joker/gi, "joker").replace(/\s+/g, "\ufeff");
  const isLone = Array.isArray(given.allowed) && given.allowed.length === 1;
  const { played, rules } = given;
  const allowed = list(isLone ? [given.allowed[0], given.allowed[0]] : given.allowed, move);
  if (given.allowed != null && !allowed.trim()) // C would take it as absent
    throw new DdzError("bad_position", "allowed: it is empty; give at least one move, or leave it out");
  if (given.handicap === 0) // C would take it as absent too
    throw new DdzError("bad_position", "handicap: it is never 0; give 1 to 5 with two players, or leave it out");
  const left = list(given.left, text), hasHeaps = Array.isArray(played) && played.length === left.split(SEPARATORS).length;
  const options = typeof rules === "string" ? { base: rules } : Object.assign({}, rules);
  const changes = Object.entries(options).filter(([key]) => key !== "base").map((option) => option.join("="));
  return {
    hand: cards(given.hand),
    moves: list(given.moves, joinedMove),
    bids: list(given.bids, (word) => (word == null ? "?" : String(word))),
    bottom: cards(given.bottom),
    rules: rules == null ? "" : [options.base === undefined ? "classic" : options.base, ...changes].join(","),
    role: text(given.role),
    played: hasHeaps ? played.map(cards).join("/") : cards(played),
    left,
    to_beat: cards(given.to_beat),
    to_beat_by: text(given.to_beat_by),
    bombs: text(given.bombs),
    allowed,
    wild: cards(given.wild),
    handicap: text(given.handicap),
    stake: text(given.stake),
  };
}

/** Write text as UTF-8. Text that is too long is cut just past the limit, so that C refuses it. */
function writeText(bytes, start, text, limit) {
  let at = start;
  for (const letter of text) {
    if (at - start > limit) break;
    const point = letter.codePointAt(0) || "?".charCodeAt(0);
    let more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    bytes[at++] = [0, 0xc0, 0xe0, 0xf0][more] | (point >> (6 * more));
    while (more--) bytes[at++] = 0x80 | ((point >> (6 * more)) & 0x3f);
  }
  bytes[at] = 0;
}

/** Read UTF-8 text. A character that is cut short becomes a question mark. */
function readText(bytes, start) {
  const raw = String.fromCharCode(...bytes.subarray(start, bytes.indexOf(0, start)));
  return raw.replace(/[\x80-\xff][\x80-\xbf]*/g, (letter) => {
    try {
      return decodeURIComponent(Array.from(letter, (byte) => `%${byte.charCodeAt(0).toString(16)}`).join(""));
    } catch (malformed) {
      return "?";
    }
  });
}
