// The C runtime from Java, by JNI. Copy this file into your game, with ddz_jni.c and ddz.c built as the
// library "ddz".

package ddz;

import java.nio.ByteBuffer;

public final class Robot {
    /** ddz_position of ddz.h. Any field but the hand may be null. */
    public static final class Position {
        public String hand, moves, bids, bottom, rules, role, played, left, toBeat, toBeatBy, bombs, allowed, wild,
            handicap, stake;
    }

    static {
        System.loadLibrary("ddz");
    }

    // The ddz_robot and then its weights, where the garbage collector cannot move them.
    private final ByteBuffer memory;

    /** Damaged weights throw IllegalArgumentException, as an impossible position does. */
    public Robot(byte[] weights) {
        memory = ByteBuffer.allocateDirect(robotSize() + weights.length);
        open(memory, weights);
    }

    /** Returns "pass", a bid such as "bid 2", or cards such as "33344". */
    public String act(Position p) {
        return choose(memory, new String[] {
            p.hand, p.moves, p.bids, p.bottom, p.rules, p.role, p.played, p.left, p.toBeat, p.toBeatBy, p.bombs,
            p.allowed, p.wild, p.handicap, p.stake,
        });
    }

    private static native int robotSize();

    private static native void open(ByteBuffer memory, byte[] weights);

    private static native String choose(ByteBuffer memory, String[] fields);
}
