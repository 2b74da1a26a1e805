package dunlin.call;

import dunlin.internal.Environment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The started calls of one client. Whoever waits for one of them advances them all, and a thread of their own
 * does so while nobody waits. Futures complete outside the lock, since that runs the program's actions.
 */
final class StartedCalls {
    /** In nanoseconds, as all times here: how long a waiting thread keeps the lock from the others. */
    static final long SLICE = 1_000_000;
    static final long NO_LIMIT = Long.MAX_VALUE;

    /** The thread shares the program's core, so it sleeps: briefly after an answer, since more may follow. */
    private static final long SHORTEST_NAP = 10_000;
    private static final long LONGEST_NAP = 1_000_000;
    private static final int NAP_SHARE = 16;
    /** Starting a thread costs as much as a hundred small calls, so it stays for the next. */
    private static final long IDLE_LIFE = 100_000_000;

    private record Started(RemoteMethod method, long handle, PendingCall<Object> future, long start,
                           long limit) {}

    /** It guards the native client, which serves one thread at a time. */
    final ReentrantLock lock = new ReentrantLock(true);

    /** In the order of their answers. */
    private final Queue<Started> started = new ArrayDeque<>();
    private final Queue<Runnable> completions = new ConcurrentLinkedQueue<>();
    private final Runnable abandon = this::abandon;
    private volatile boolean hasCancellation;
    private long latestSweep;
    private long latestStart;
    private boolean hasThread;
    private boolean isAbandoned;
    private CallException unreported;

    /** With the lock. */
    boolean isEmpty() {
        return started.isEmpty();
    }

    /** With the lock: whether MPI.Finalize has begun, and has ended the calls. */
    boolean isAbandoned() {
        return isAbandoned;
    }

    /** With the lock. */
    PendingCall<Object> add(RemoteMethod method, long handle, long limit) {
        PendingCall<Object> future = new PendingCall<>(this);
        latestStart = System.nanoTime();
        started.add(new Started(method, handle, future, latestStart, limit));
        if (!hasThread && Environment.addThread()) {
            Thread thread = new Thread(this::advanceInBackground, "MPI calls");
            thread.setDaemon(true);
            thread.start();
            Environment.BEFORE_FINISH.add(abandon);
            hasThread = true;
        }
        return future;
    }

    /** Takes the answers that have come, and waits that long for the first. False if no call is left. */
    boolean advance(long patience) {
        lock.lock();
        return advanceAndUnlock(patience);
    }

    void noteCancellation() {
        hasCancellation = true;
        if (lock.tryLock()) {
            advanceAndUnlock(0);
        }
    }

    /** With the lock: the failure of an earlier call, which came with one that had been given up; or null. */
    CallException unreported() {
        return unreported;
    }

    private boolean advanceAndUnlock(long patience) {
        boolean areLeft;
        try {
            takeAnswers(patience);
            areLeft = !started.isEmpty();
        } finally {
            lock.unlock();
        }
        complete();
        return areLeft;
    }

    /** A completion may run twice. It stays listed meanwhile, so no thread leaves here before it is done. */
    private void complete() {
        for (Runnable completion = completions.peek(); completion != null; completion = completions.peek()) {
            completion.run();
            completions.remove(completion);
        }
    }

    private void takeAnswers(long patience) {
        if (started.isEmpty()) {
            return;
        }
        Native.requireRunning();
        int before = started.size();
        long now = System.nanoTime();
        if (hasCancellation || now - latestSweep > SLICE) {
            hasCancellation = false;
            latestSweep = now;
            started.removeIf(call -> isGivenUp(call, now) && finish(call));
        }
        while (!started.isEmpty()
               && Native.test(started.peek().handle, started.size() < before ? 0 : patience)) {
            finish(started.poll());
        }
    }

    /** The library acts on a cancellation or a time limit only when that very call is tested. */
    private static boolean isGivenUp(Started call, long now) {
        boolean isCancelled = call.future.isDone();
        if (isCancelled) {
            Native.cancel(call.handle);
        }
        return (isCancelled || now - call.start >= call.limit) && Native.test(call.handle, 0);
    }

    private boolean finish(Started call) {
        try {
            Object results = call.method.finish(call.handle);
            completions.add(() -> call.future.complete(results));
        } catch (RuntimeException | Error failure) {
            if (call.future.isDone() && unreported == null && failure instanceof CallException exception
                && exception.failures().stream().anyMatch(CallException.Failure::earlier)) {
                unreported = exception;
            }
            completions.add(() -> call.future.completeExceptionally(failure));
        }
        return true;
    }

    private void advanceInBackground() {
        long latestAnswer = System.nanoTime() - NAP_SHARE * LONGEST_NAP;
        while (true) {
            long quiet = System.nanoTime() - latestAnswer;
            LockSupport.parkNanos(Math.max(SHORTEST_NAP, Math.min(quiet / NAP_SHARE, LONGEST_NAP)));
            if (!lock.tryLock()) {
                continue;
            }
            try {
                int before = started.size();
                if (before == 0 && System.nanoTime() - latestStart > IDLE_LIFE) {
                    Environment.BEFORE_FINISH.remove(abandon);
                    Environment.removeThread();
                    hasThread = false;
                    return;
                }
                takeAnswers(0);
                latestAnswer = started.size() < before ? System.nanoTime() : latestAnswer;
            } finally {
                lock.unlock();
            }
            complete();
        }
    }

    /** Keeps the thread out of MPI, which is about to end. */
    private void abandon() {
        lock.lock();
        try {
            isAbandoned = true;
            for (Started call = started.poll(); call != null; call = started.poll()) {
                PendingCall<?> future = call.future;
                completions.add(()
                                    -> future.completeExceptionally(new IllegalStateException(
                                        "MPI.Finalize was called before the call had ended")));
            }
        } finally {
            lock.unlock();
        }
        complete();
    }
}
