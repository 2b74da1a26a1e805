package dunlin.internal;

import mpi.MPIException;

/**
 * Makes the large calls of one collective on one communicator with {@link Pins}, as long as the ranks meet.
 *
 * <p>A rank that is late, is not Java, or passes no array makes the others wait in vain. Each time that
 * happens they leave out twice as many meetings, and all alike, since all get the same answer.
 */
final class Meetings {
    /** Below this, the copies take about a microsecond, and a root gains more by running ahead. */
    static final long FEWEST_BYTES = 32 << 10;

    private static final int MOST_LEFT_OUT = 1023;

    private int penalty;
    private int toLeaveOut;

    int make(Call call, Frame frame, long bytes) throws MPIException {
        if (toLeaveOut > 0) {
            toLeaveOut--;
            return call.make(frame);
        }
        frame.pinArrays(bytes);
        int code = call.make(frame);
        if (code != Pins.DECLINED) {
            penalty -= (penalty + 7) / 8;
            return code;
        }
        toLeaveOut = penalty;
        penalty = Math.min(2 * penalty + 1, MOST_LEFT_OUT);
        frame.copyArrays();
        return call.make(frame);
    }
}
