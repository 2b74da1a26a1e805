package dunlin.internal;

import dunlin.internal.Frame.Access;

/**
 * The arrays that one blocking call lends to MPI where they lie, in place of copies.
 *
 * <p>The collector cannot run while an array is pinned, and other ranks may be waiting for a thread that
 * needs it. So a call waits with pins only until its patience runs out, and then starts again with copies. A
 * message that has found no partner by then is cancelled. A collective call cannot be, so it begins only once
 * all ranks have met. What is matched or has begun needs nothing more of any program, and ends by itself.
 */
public final class Pins {
    /** In place of an error code: the call was not made. */
    static final int DECLINED = -1;

    /** The halves of an exchange. */
    static final int SEND = 1;
    static final int RECEIVE = 2;

    /** Some five times what the copies take, which then hardly add to a wait that has used it up. */
    private static final long BYTES_PER_NANOSECOND = 2;
    private static final long LEAST_PATIENCE = 50_000;
    private static final long MOST_PATIENCE = 50_000_000;

    static {
        Library.load();
        prepare();
    }

    // jni/pins.c reads these three.
    private Object read;
    private Object written;
    private final long patience;

    /** The bytes of the array that was taken first. */
    private long start;
    private long end;

    Pins(long bytes) {
        patience = Math.max(LEAST_PATIENCE, Math.min(bytes / BYTES_PER_NANOSECOND, MOST_PATIENCE));
    }

    /** Takes some bytes of an array. It refuses those that the other buffer overlaps, which a copy allows. */
    boolean take(Object array, long from, long to, Access access) {
        if ((array == read || array == written) && from < end && start < to) {
            return false;
        }
        if (access == Access.READ) {
            read = array;
        } else {
            written = array;
        }
        start = from;
        end = to;
        return true;
    }

    boolean isEmpty() {
        return read == null && written == null;
    }

    /**
     * MPI_Sendrecv, without the halves whose rank is MPI_PROC_NULL. Unless it gives {@link #DECLINED}, the
     * int at {@code left} gets the halves that it has taken back.
     */
    native int exchange(long out, int outCount, long outType, int receiver, int sendTag, long in, int inCount,
                        long inType, int sender, int receiveTag, long comm, long status, long left);

    /** From its return until {@link #allow}, MPI may call into Java on any thread. */
    static native void forbid();

    static native void allow();

    private static native void prepare();
}
