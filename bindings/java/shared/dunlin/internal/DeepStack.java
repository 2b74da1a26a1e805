package dunlin.internal;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Java's serialization recurses once for each link of a chain, and a usual stack holds about a thousand. This
 * runs such work again in a thread with a larger stack, of which only the part that is used takes memory.
 */
final class DeepStack {
    /** Each is 8 times the last, so the attempts in vain cost less than the one that succeeds. */
    private static final long[] SIZES = {64L << 20, 512L << 20, 4L << 30};

    private static final long MILLISECONDS_BETWEEN_LOOKS = 200;

    interface Work<T> {
        T run() throws IOException, ClassNotFoundException;
    }

    private DeepStack() {}

    /** For work that has overflowed the caller's stack. */
    static <T> T retry(Work<T> work) throws IOException, ClassNotFoundException {
        for (long size : SIZES) {
            try {
                return runWithStack(size, work);
            } catch (StackOverflowError tooSmall) {
                continue;
            }
        }
        throw new IOException("the objects are nested too deeply for a stack of "
                              + (SIZES[SIZES.length - 1] >> 30) + " GiB");
    }

    private static <T> T runWithStack(long size, Work<T> work) throws IOException, ClassNotFoundException {
        FutureTask<T> task = new FutureTask<>(work::run);
        Thread thread = new Thread(null, task, "MPI serialization", size);
        thread.setDaemon(true);
        try {
            thread.start();
        } catch (OutOfMemoryError noRoom) {
            throw new IOException(
                "the objects are nested too deeply: there is no room for a stack of " + (size >> 20) + " MiB",
                noRoom);
        }
        try {
            return await(task, thread);
        } catch (ExecutionException failed) {
            Throwable cause = failed.getCause();
            if (cause instanceof IOException exception) {
                throw exception;
            }
            if (cause instanceof ClassNotFoundException exception) {
                throw exception;
            }
            if (cause instanceof Error error) {
                throw error;
            }
            throw(RuntimeException) cause;
        }
    }

    /** Like every call of MPI, it ignores an interrupt and leaves it set. */
    private static <T> T await(FutureTask<T> task, Thread thread) throws ExecutionException, IOException {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return task.get(MILLISECONDS_BETWEEN_LOOKS, TimeUnit.MILLISECONDS);
                } catch (InterruptedException interrupt) {
                    interrupted = true;
                } catch (TimeoutException stillRunning) {
                    refuseToWaitForOwnLock(thread);
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** A Vector, for one, locks itself while it is written. */
    private static void refuseToWaitForOwnLock(Thread thread) throws IOException {
        if (thread.getState() == Thread.State.RUNNABLE) {
            return;
        }
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
        if (info != null && info.getLockOwnerId() == Thread.currentThread().getId()) {
            throw new IOException("the objects are nested too deeply for this thread, and no other can take "
                                  + "over while it holds the lock of " + info.getLockName()
                                  + "; release that, or raise -Xss");
        }
    }
}
