// One game of three robots under house rules, which the game tells them through Allowed.
//
//     ddz export hard --to c --out robot
//     cc -O3 -shared -fPIC robot/ddz.c -o libddz.so
//     mcs -out:game.exe examples/csharp_game/*.cs
//     mono game.exe robot/ddz.weights 7

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

static class Game
{
    const string Ranks = "3456789TJQKA2BR";

    // The house rule: a move is cards of one rank. More cards beat fewer, and otherwise the higher rank wins.
    static int Strength(string move) => move.Length * Ranks.Length + Ranks.IndexOf(move[0]);

    static List<string> Allowed(string hand, string toBeat)
    {
        var sets = hand.GroupBy(card => card).SelectMany(same => same.Select((card, at) => new string(card, at + 1)));
        if (toBeat == null) return sets.ToList();
        return sets.Where(move => Strength(move) > Strength(toBeat)).Prepend("pass").ToList();
    }

    // Returns false if nobody bid.
    static bool PlayDeal(DdzRobot robot, Random random)
    {
        string pack = string.Concat(Enumerable.Repeat(Ranks.Substring(0, 13), 4)) + "BR";
        string deck = string.Concat(pack.OrderBy(card => random.Next())), bottom = deck.Substring(51);
        string[] hands = { deck.Substring(0, 17), deck.Substring(17, 17), deck.Substring(34, 17) };
        List<string> bids = new List<string>(), moves = new List<string>();

        int stake = 0, landlord = 0;
        for (int seat = 0; seat < 3 && stake < 3; seat++)
        {
            string word = robot.Act(new DdzPosition { Hand = hands[seat], Bids = string.Join(",", bids) });
            Console.WriteLine($"Seat {seat} says {word}");
            bids.Add(word);
            if (word == "pass") continue;
            stake = word.Last() - '0';
            landlord = seat;
        }
        if (stake == 0) return false;
        hands[landlord] += bottom;

        for (int seat = landlord; ; seat = (seat + 1) % 3)
        {
            string toBeat = moves.Skip(moves.Count - 2).LastOrDefault(each => each != "pass");
            string move = robot.Act(new DdzPosition
            {
                Hand = hands[seat],
                Moves = string.Join(",", moves),
                Bids = string.Join(",", bids),
                Bottom = bottom,
                Allowed = string.Join(",", Allowed(hands[seat], toBeat)),
            });
            Console.WriteLine($"Seat {seat} plays {move}");
            moves.Add(move);
            foreach (char card in move == "pass" ? "" : move) hands[seat] = hands[seat].Remove(hands[seat].IndexOf(card), 1);
            if (hands[seat] != "") continue;
            Console.WriteLine(seat == landlord ? "The landlord wins." : "The farmers win.");
            return true;
        }
    }

    static void Main(string[] arguments)
    {
        var random = arguments.Length > 1 ? new Random(int.Parse(arguments[1])) : new Random();
        using (var robot = new DdzRobot(File.ReadAllBytes(arguments.FirstOrDefault() ?? "ddz.weights")))
            while (!PlayDeal(robot, random)) Console.WriteLine("Nobody bid. Dealing again.");
    }
}
