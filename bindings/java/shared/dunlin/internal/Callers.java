package dunlin.internal;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The living threads that have called MPI.
 *
 * <p>A send that is cancelled and made again falls behind what other threads have sent meanwhile. A receiver
 * that had probed it would then get another message than it has made room for. So only a thread that is alone
 * may do that, and a newcomer waits until the message is back in its place.
 */
final class Callers {
    /** In nanoseconds. Only a message that is matched takes longer, and it has no place left to lose. */
    private static final long LONGEST_WAIT = 2_000_000_000;

    private static final Queue<Thread> THREADS = new ConcurrentLinkedQueue<>();
    private static volatile boolean isSoloOn;

    private Callers() {}

    /** Before this thread's first call. */
    static void arrive() {
        THREADS.removeIf(thread -> !thread.isAlive());
        THREADS.add(Thread.currentThread());
        for (long start = System.nanoTime(); isSoloOn && System.nanoTime() - start < LONGEST_WAIT;) {
            Thread.yield();
        }
    }

    /** For a thread that has arrived. If this is true, no other calls MPI before {@link #endSolo}. */
    static boolean beginSolo() {
        if (!isAlone()) {
            return false;
        }
        isSoloOn = true;
        // A thread that has arrived just now may not have seen the flag.
        if (isAlone()) {
            return true;
        }
        endSolo();
        return false;
    }

    static void endSolo() {
        isSoloOn = false;
    }

    private static boolean isAlone() {
        for (Thread thread : THREADS) {
            if (thread != Thread.currentThread()) {
                if (thread.isAlive()) {
                    return false;
                }
                THREADS.remove(thread);
            }
        }
        return true;
    }
}
