// ---- ddz_agents/bridges/botzone_bot.py: one turn of Botzone's FightTheLandlord2 ----

#include <algorithm>

extern const char *const WEIGHTS[];  // in base64, at the end of this file
typedef std::vector<int> Ids;

static char name_of(int id) {
    if (id < 0 || id > 53) throw std::runtime_error("cards are numbered 0 to 53");
    return RANKS[id < 52 ? id / 4 : id - 52 + SMALL_JOKER];
}

static Ids ids_of(const Json &list) {
    Ids ids;
    for (const Json &item : list.items) ids.push_back(item.number);
    return ids;
}

// The cards are sorted, since a joker followed by a jack could be read as RLCard's BJ or RJ.
static std::string cards_of(Ids ids) {
    std::string cards;
    std::sort(ids.begin(), ids.end());
    for (int id : ids) cards += name_of(id);
    return cards;
}

static std::string joined(const std::vector<std::string> &entries) {
    std::string text;
    for (const std::string &entry : entries) text += (text.empty() ? "" : ",") + entry;
    return text;
}

static std::vector<std::string> texts_of(const Ids &numbers) {
    std::vector<std::string> texts;
    for (int number : numbers) texts.push_back(std::to_string(number));
    return texts;
}

static std::vector<unsigned char> decoded_weights() {
    const std::string alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned values[128] = {0}, bits = 0, count = 0;
    for (unsigned at = 0; at < alphabet.size(); at++) values[(size_t)alphabet[at]] = at;
    std::vector<unsigned char> bytes;
    for (const char *const *line = WEIGHTS; *line; line++) {
        for (const char *letter = *line; *letter && *letter != '='; letter++) {
            bits = bits << 6 | values[*letter & 127];
            count += 6;
            if (count >= 8) bytes.push_back((unsigned char)(bits >> (count -= 8)));
        }
    }
    return bytes;
}

static std::string decide(const Ids &hand, const std::string &moves, const std::string &bids, const Ids &bottom) {
    const std::vector<unsigned char> weights = decoded_weights();
    const std::string held = cards_of(hand), shown = cards_of(bottom);
    ddz_position position = {};
    position.hand = held.c_str();
    position.moves = moves.c_str();
    position.bids = bids.c_str();
    position.bottom = shown.c_str();
    position.rules = "botzone";
    ddz_robot robot;
    ddz_error error;
    char move[DDZ_MOVE_SIZE];
    if (ddz_open(&robot, weights.data(), weights.size(), &error) || ddz_act(&robot, &position, move, &error))
        throw std::runtime_error(error.message);
    return move;
}

// Botzone tells a bot only the bids before its own and the final bid, so the others are written as ?.
static std::string known_bids(std::vector<std::string> bids, int landlord, int final_bid) {
    if (landlord < 0 || landlord >= SEATS) throw std::runtime_error("seats are numbered 0 to 2");
    bids.resize(SEATS, "?");
    bool all_may_have_passed = landlord == 0 && final_bid <= 1;
    if (bids[(size_t)landlord] == "?" && !all_may_have_passed) bids[(size_t)landlord] = std::to_string(final_bid);
    if (final_bid == MAX_BID) bids.resize((size_t)landlord + 1);
    return joined(bids);
}

static std::string respond(const Json &game) {
    const std::vector<Json> &requests = game["requests"].items;
    const std::vector<Json> responses = game.find("responses") ? game["responses"].items : std::vector<Json>();
    if (responses.size() + 1 != requests.size())
        throw std::runtime_error("there must be one response for each request but the last");
    std::vector<std::string> bids, moves;
    const size_t first = requests[0].find("bid") ? 1 : 0;
    if (first) {
        bids = texts_of(ids_of(requests[0]["bid"]));
        if (requests.size() == 1) {
            const std::string word = decide(ids_of(requests[0]["own"]), "", joined(bids), Ids());
            return word == "pass" ? "0" : word.substr(word.size() - 1);
        }
        bids.push_back(std::to_string(responses[0].number));
    }

    const Json &opening = requests[first];
    const int landlord = opening["landlord"].number;
    Ids hand = ids_of(opening["own"]), bottom = ids_of(opening["publiccard"]), taken;
    if (opening["pos"].number == landlord) hand.insert(hand.end(), bottom.begin(), bottom.end());
    for (size_t turn = first; turn < requests.size(); turn++) {
        std::vector<Json> played = requests[turn]["history"].items;
        if (turn < responses.size()) {
            played.push_back(responses[turn]);
            for (int id : ids_of(responses[turn])) hand.erase(std::remove(hand.begin(), hand.end(), id), hand.end());
        }
        for (const Json &move : played) {  // the first history is padded with empty moves
            if (!move.items.empty()) moves.push_back(cards_of(ids_of(move)));
            else if (!moves.empty()) moves.push_back("pass");
        }
    }
    const int final_bid = opening.find("finalbid") ? opening["finalbid"].number : 1;
    const std::string move = decide(hand, joined(moves), known_bids(bids, landlord, final_bid), bottom);
    for (char name : move == "pass" ? "" : move) {
        Ids::iterator card = std::find_if(hand.begin(), hand.end(), [=](int id) { return name_of(id) == name; });
        taken.push_back(*card);
        hand.erase(card);
    }
    return "[" + joined(texts_of(taken)) + "]";
}

int main() {
    try {
        while (std::cin.peek() >= 0x80) std::cin.get();  // a byte-order mark
        const std::string response = respond(read_json(std::cin));
        std::cout << "{\"response\":" << response << "}" << std::endl;
    } catch (const std::exception &error) {
        std::cerr << "error: " << error.what() << std::endl;
        return 1;
    }
}
