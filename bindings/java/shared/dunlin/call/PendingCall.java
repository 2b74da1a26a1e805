package dunlin.call;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A call that has been started, or a stage that depends on one. It completes by itself, within about a
 * millisecond of the servers' answer; a thread that waits for it takes the answer at once.
 *
 * <p>Cancelling the call, or completing it in any other way such as {@code orTimeout}, gives it up and tells
 * the servers. Actions that depend on it run on the thread that takes the answer.
 */
public final class PendingCall<R> extends CompletableFuture<R> {
    private final StartedCalls calls;

    PendingCall(StartedCalls calls) {
        this.calls = calls;
    }

    /** Whether the call has ended. It does not wait for the servers. */
    public boolean test() {
        if (!isDone()) {
            calls.advance(0);
        }
        return isDone();
    }

    /**
     * Waits for the servers, and gives their results. It may be repeated. Unlike {@link #join}, it does not
     * wrap the call's exception.
     *
     * @throws CallException if the call failed
     * @throws CancellationException if it was cancelled here
     */
    public R await() {
        try {
            return join();
        } catch (CompletionException wrapped) {
            throw wrapped.getCause() instanceof RuntimeException failure ? failure : wrapped;
        }
    }

    @Override
    public R join() {
        while (!isDone() && calls.advance(StartedCalls.SLICE)) {
            continue;
        }
        return super.join();
    }

    @Override
    public R get() throws InterruptedException, ExecutionException {
        advanceFor(Long.MAX_VALUE);
        return super.get();
    }

    @Override
    public R get(long timeout, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException {
        return super.get(advanceFor(unit.toNanos(timeout)), TimeUnit.NANOSECONDS);
    }

    /** Gives the time that is left. It leaves an interrupt for the wait that follows. */
    private long advanceFor(long nanoseconds) {
        long start = System.nanoTime();
        long left = Math.max(nanoseconds, 0);
        while (!isDone() && !Thread.currentThread().isInterrupted()
               && calls.advance(Math.min(left, StartedCalls.SLICE)) && left > 0) {
            left = Math.max(nanoseconds - (System.nanoTime() - start), 0);
        }
        return left;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        calls.noteCancellation();
        return cancelled;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new PendingCall<>(calls);
    }
}
