// One game of three robots, structured like the game in subingwen's Qt Dou Dizhu course: a card has a suit
// and a "point" (its rank), and a Robot is asked to bid and to play. Where the course's Robot calls its
// Strategy class, this one calls ddz_act. Like the original, this game can check a move but cannot list the
// legal moves, and it lets four of a rank carry a single card.
//
//     ddz export hard --to c --out robot
//     c++ -O3 -I robot examples/cpp_game/game.cpp -x c++ robot/ddz.c -o game
//     ./game robot/ddz.weights 7

#include <algorithm>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "ddz.h"

struct Card {
    int suit, point;  // a point is 0 for a 3, up to 12 for a 2; the jokers are 13 and 14
};
using Cards = std::vector<Card>;

// From the game's cards to the robot's letters, and back.

char letterOf(Card card) { return "3456789TJQKA2BR"[card.point]; }

std::string lettersOf(const Cards &cards) {
    std::string letters;
    for (Card card : cards) letters += letterOf(card);
    return letters;
}

Cards take(const std::string &letters, Cards &hand) {
    Cards taken;
    for (char letter : letters) {
        auto card = std::find_if(hand.begin(), hand.end(), [=](Card each) { return letterOf(each) == letter; });
        taken.push_back(*card);
        hand.erase(card);
    }
    return taken;
}

// The game's own rules, which know nothing of the robot's.

struct Shape {
    int width = 0, length = 0, load = 0, point = 0;  // `length` ranks, `width` of each, `load` kickers

    bool isBomb() const { return width >= 4 && !load; }
};

// A width of 0 means that the cards are no move. The rocket has a width of 5.
Shape shapeOf(const Cards &cards) {
    int counts[16] = {};
    for (Card card : cards) counts[card.point]++;
    if (cards.size() == 2 && counts[13] && counts[14]) return {5, 1, 0, 13};
    Shape shape;
    shape.point = std::max_element(counts, counts + 15) - counts;
    shape.width = counts[shape.point];
    while (shape.width && counts[shape.point + shape.length] == shape.width) shape.length++;
    shape.load = cards.size() - shape.width * shape.length;
    const int shortestChain = shape.width == 1 ? 5 : shape.width == 2 ? 3 : 2;
    const bool isChain = shape.length >= shortestChain && shape.width < 4 && shape.point + shape.length <= 12;
    const bool carriesPairs = std::count(counts, counts + 15, 2) == shape.length && shape.load == 2 * shape.length;
    const bool isLoadRight = !shape.load || (shape.width >= 3 && (shape.load == shape.length || carriesPairs));
    return (shape.length == 1 || isChain) && isLoadRight ? shape : Shape();
}

// Empty `cards` mean a pass, and an empty `toBeat` means that the player leads.
bool canPlay(const Cards &cards, const Cards &toBeat) {
    if (cards.empty()) return !toBeat.empty();
    const Shape own = shapeOf(cards), other = shapeOf(toBeat);
    if (!own.width || toBeat.empty()) return own.width != 0;
    if (own.width == other.width && own.length == other.length && own.load == other.load)
        return own.point > other.point;
    return own.isBomb() && (!other.isBomb() || own.width > other.width);
}

// All that the game has to keep for its robots: what everyone has heard and seen.
struct History {
    std::string bids, bottom, moves;
};

void append(std::string &list, const std::string &entry) { list += (list.empty() ? "" : ",") + entry; }

class Robot {
public:
    Cards hand;

    explicit Robot(const ddz_robot &brain) : brain(brain) {}

    int thinkBid(const History &history, int stake) const {
        const std::string word = think(history, [&](const std::string &offered) {
            return offered == "pass" || (offered.compare(0, 4, "bid ") == 0 && offered.back() - '0' > stake);
        });
        return word == "pass" ? 0 : word.back() - '0';
    }

    Cards thinkPlay(const History &history, const Cards &toBeat) {
        const std::string move = think(history, [&](const std::string &offered) {
            Cards copy = hand;
            return canPlay(offered == "pass" ? Cards() : take(offered, copy), toBeat);
        });
        return move == "pass" ? Cards() : take(move, hand);
    }

private:
    using Check = std::function<bool(const std::string &)>;
    const ddz_robot &brain;

    // The answer is one of the moves that the check accepts.
    std::string think(const History &history, Check check) const {
        const std::string held = lettersOf(hand);
        ddz_position position = {held.c_str(), history.moves.c_str(), history.bids.c_str(), history.bottom.c_str()};
        position.can_play = [](const char *offered, void *context) -> int { return (*(Check *)context)(offered); };
        position.context = &check;
        char move[DDZ_MOVE_SIZE];
        ddz_error error;
        if (ddz_act(&brain, &position, move, &error) != DDZ_OK) throw std::runtime_error(error.message);
        return move;
    }
};

// Returns false if nobody bid.
bool playDeal(const ddz_robot &brain, std::mt19937 &random) {
    Cards deck = {{0, 13}, {0, 14}};
    for (int card = 0; card < 52; card++) deck.push_back({card % 4, card / 4});
    std::shuffle(deck.begin(), deck.end(), random);
    std::vector<Robot> seats(3, Robot(brain));
    for (int card = 0; card < 51; card++) seats[card % 3].hand.push_back(deck[card]);

    History history;
    int stake = 0, landlord = 0;
    for (int seat = 0; seat < 3 && stake < 3; seat++) {
        const int bid = seats[seat].thinkBid(history, stake);
        std::cout << "Seat " << seat << " bids " << bid << "\n";
        append(history.bids, std::to_string(bid));
        if (bid > stake) stake = bid, landlord = seat;
    }
    if (stake == 0) return false;
    const Cards bottom(deck.begin() + 51, deck.end());
    seats[landlord].hand.insert(seats[landlord].hand.end(), bottom.begin(), bottom.end());
    history.bottom = lettersOf(bottom);

    Cards toBeat;
    for (int seat = landlord, leader = landlord;; seat = (seat + 1) % 3) {
        if (seat == leader) toBeat.clear();
        const Cards played = seats[seat].thinkPlay(history, toBeat);
        const std::string move = played.empty() ? "pass" : lettersOf(played);
        std::cout << "Seat " << seat << " plays " << move << "\n";
        append(history.moves, move);
        if (!played.empty()) toBeat = played, leader = seat;
        if (seats[seat].hand.empty()) {
            std::cout << (seat == landlord ? "The landlord wins.\n" : "The farmers win.\n");
            return true;
        }
    }
}

int main(int count, char **arguments) {
    try {
        std::ifstream file(count > 1 ? arguments[1] : "ddz.weights", std::ios::binary);
        if (!file) throw std::runtime_error("usage: game ddz.weights [SEED]");
        const std::vector<char> weights(std::istreambuf_iterator<char>(file), {});  // outlives the brain
        ddz_robot brain;
        ddz_error error;
        if (ddz_open(&brain, weights.data(), weights.size(), &error) != DDZ_OK) throw std::runtime_error(error.message);
        std::mt19937 random(count > 2 ? std::stoul(arguments[2]) : std::random_device()());
        while (!playDeal(brain, random)) std::cout << "Nobody bid. Dealing again.\n";
    } catch (const std::exception &error) {
        std::cerr << "error: " << error.what() << "\n";
        return 1;
    }
}
