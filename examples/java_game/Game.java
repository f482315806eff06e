// One game of three robots under house rules, which the game tells them through `allowed`. On Linux:
//
//     ddz export hard --to c --out robot
//     cc -O3 -shared -fPIC -I robot -I $JAVA_HOME/include -I $JAVA_HOME/include/linux \
//         -Wl,-z,max-page-size=16384 -Wl,-z,common-page-size=16384 \
//         examples/java_game/ddz_jni.c robot/ddz.c -o libddz.so
//     javac -d classes examples/java_game/Game.java examples/java_game/ddz/Robot.java
//     java -cp classes -Djava.library.path=. Game robot/ddz.weights 7
//
// The two linker flags align the library for 16 KB memory pages, which Google Play requires on Android.

import ddz.Robot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

public final class Game {
    static final String RANKS = "3456789TJQKA2BR";

    // The house rule: a move is cards of one rank. More cards beat fewer, and otherwise the higher rank wins.
    static int strength(String move) {
        return move.length() * RANKS.length() + RANKS.indexOf(move.charAt(0));
    }

    static List<String> allowed(String hand, String toBeat) {
        List<String> moves = new ArrayList<>();
        if (toBeat != null) moves.add("pass");
        for (String rank : RANKS.split(""))
            for (String set = hand.replaceAll("[^" + rank + "]", ""); !set.isEmpty(); set = set.substring(1))
                if (toBeat == null || strength(set) > strength(toBeat)) moves.add(set);
        return moves;
    }

    // Returns false if nobody bid.
    static boolean playDeal(Robot robot, Random random) {
        List<String> pack = Arrays.asList((RANKS.substring(0, 13).repeat(4) + "BR").split(""));
        Collections.shuffle(pack, random);
        String deck = String.join("", pack);
        String[] hands = {deck.substring(0, 17), deck.substring(17, 34), deck.substring(34, 51)};
        List<String> bids = new ArrayList<>(), moves = new ArrayList<>();
        Robot.Position position = new Robot.Position();

        int stake = 0, landlord = 0;
        for (int seat = 0; seat < 3 && stake < 3; seat++) {
            position.hand = hands[seat];
            String word = robot.act(position);
            System.out.println("Seat " + seat + " says " + word);
            bids.add(word);
            position.bids = String.join(",", bids);
            if (word.equals("pass")) continue;
            stake = Integer.parseInt(word.substring("bid ".length()));
            landlord = seat;
        }
        if (stake == 0) return false;
        position.bottom = deck.substring(51);
        hands[landlord] += position.bottom;

        String toBeat = null;
        for (int seat = landlord, lastToPlay = landlord; ; seat = (seat + 1) % 3) {
            if (seat == lastToPlay) toBeat = null;
            position.hand = hands[seat];
            position.moves = String.join(",", moves);
            position.allowed = String.join(",", allowed(hands[seat], toBeat));
            String move = robot.act(position);
            System.out.println("Seat " + seat + " plays " + move);
            moves.add(move);
            if (move.equals("pass")) continue;
            toBeat = move;
            lastToPlay = seat;
            for (String card : move.split("")) hands[seat] = hands[seat].replaceFirst(card, "");
            if (!hands[seat].isEmpty()) continue;
            System.out.println(seat == landlord ? "The landlord wins." : "The farmers win.");
            return true;
        }
    }

    public static void main(String[] arguments) throws IOException {
        Robot robot = new Robot(Files.readAllBytes(Paths.get(arguments.length > 0 ? arguments[0] : "ddz.weights")));
        Random random = arguments.length > 1 ? new Random(Long.parseLong(arguments[1])) : new Random();
        while (!playDeal(robot, random)) System.out.println("Nobody bid. Dealing again.");
    }
}
