package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.lang.ref.Reference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import mpi.MPIException;

/**
 * A nonblocking operation. Its buffers stay alive until it is complete, even if the user drops or frees it.
 */
public final class Pending {
    /** An operation that is complete from the start. */
    public static final Pending NONE = new Pending();

    /** How many freed operations one MPI call looks at, so that many of them do not slow every call. */
    private static final int FREED_PER_CALL = 64;

    private static final Queue<Pending> FREED = new ConcurrentLinkedQueue<>();

    long handle = MPI_REQUEST_NULL;
    /** The {@link Completion} that has last found it in its array. */
    Object listedBy;
    private Frame frame;
    private Watch watch;

    private Pending() {}

    Pending(Frame frame) {
        this.frame = frame;
        handle = frame.longAt(frame.request());
        watch = new Watch(this, frame);
    }

    public boolean isActive() {
        return frame != null;
    }

    /** The handle that the call made besides its request. */
    public long result() {
        return frame.longAt(frame.result);
    }

    public Envelope await() throws MPIException {
        return complete(true);
    }

    /** Returns null if the operation is not complete. */
    public Envelope test() throws MPIException {
        return complete(false);
    }

    private Envelope complete(boolean wait) throws MPIException {
        try (Frame f = Calls.begin()) {
            int code =
                wait ? MPI_Wait(f.result(handle), f.status) : MPI_Test(f.result(handle), f.second, f.status);
            boolean done = f.longAt(f.result) == MPI_REQUEST_NULL;
            if (done) {
                finish(f.envelope(), code);
            }
            Errors.check(code);
            return done ? f.envelope() : null;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Like {@link #test}, but the request stays active. */
    public Envelope peek() throws MPIException {
        Envelope status = Calls.statusIfFlag(f -> MPI_Request_get_status(handle, f.result, f.status));
        if (status != null && isActive()) {
            frame.status(status);
            frame.deliver();
        }
        return status;
    }

    /** Follows MPI's release of the request, with the outcome that it reported. */
    void finish(Envelope status, int code) throws MPIException {
        if (!isActive()) {
            return;
        }
        try (Frame finished = frame) {
            frame = null;
            handle = MPI_REQUEST_NULL;
            watch.end();
            listedBy = null;
            watch = null;
            Errors.check(code);
            finished.status(status);
            finished.deliver();
        }
    }

    public void cancel() throws MPIException {
        Calls.run(f -> MPI_Cancel(f.result(handle)));
        Reference.reachabilityFence(this);
    }

    /** Leaves the operation to later MPI calls, since only its completion tells when the buffers can go. */
    public void free() throws MPIException {
        if (isActive()) {
            Environment.requireRunning();
            FREED.add(this);
            collectFreed();
        }
    }

    static void collectFreed() {
        for (Frame dropped = Watch.takeDropped(); dropped != null; dropped = Watch.takeDropped()) {
            FREED.add(new Pending(dropped));
        }
        if (!FREED.isEmpty()) {
            testFreed();
        }
    }

    private static void testFreed() {
        Pending firstUnfinished = null;
        for (int i = 0; i < FREED_PER_CALL && FREED.peek() != firstUnfinished; i++) {
            Pending freed = FREED.poll();
            if (freed != null && !freed.hasEnded()) {
                FREED.add(freed);
                firstUnfinished = firstUnfinished == null ? freed : firstUnfinished;
            }
        }
    }

    /** The call that finds a freed operation's failure has nothing to do with it, and must not fail. */
    private boolean hasEnded() {
        try {
            return test() != null;
        } catch (Exception failure) {
            System.err.println("Dunlin: a request that was freed or dropped has failed: " + failure);
            return true;
        }
    }

    /**
     * Frees the requests that are left, so that MPI_Finalize finishes their sends. Their buffers stay alive.
     */
    static void abandonAll() {
        Watch.forEachFrame(frame -> MPI_Request_free(frame.request()));
    }
}
