package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Queue;
import java.util.Set;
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

    private static final Set<Pending> ACTIVE =
        Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
    private static final Queue<Pending> FREED = new ConcurrentLinkedQueue<>();

    long handle = MPI_REQUEST_NULL;
    private Frame frame;

    private Pending() {}

    Pending(Frame frame) {
        this.frame = frame;
        handle = frame.longAt(frame.request());
        ACTIVE.add(this);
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
            ACTIVE.remove(this);
            Errors.check(code);
            finished.status(status);
            finished.deliver();
        }
    }

    public void cancel() throws MPIException {
        Calls.run(f -> MPI_Cancel(f.result(handle)));
    }

    /** Leaves the operation to later MPI calls, since only its completion tells when the buffers can go. */
    public void free() throws MPIException {
        if (isActive()) {
            FREED.add(this);
            collectFreed();
        }
    }

    static void collectFreed() throws MPIException {
        if (!FREED.isEmpty()) {
            testFreed();
        }
    }

    private static void testFreed() throws MPIException {
        Pending firstUnfinished = null;
        for (int i = 0; i < FREED_PER_CALL && FREED.peek() != firstUnfinished; i++) {
            Pending freed = FREED.poll();
            if (freed != null && freed.test() == null) {
                FREED.add(freed);
                firstUnfinished = firstUnfinished == null ? freed : firstUnfinished;
            }
        }
    }

    /** Hands the freed operations to MPI_Finalize. Their buffers stay alive for good. */
    static void abandonFreed() throws MPIException {
        for (Pending freed = FREED.poll(); freed != null; freed = FREED.poll()) {
            try (Frame f = Frame.open()) {
                Errors.check(MPI_Request_free(f.result(freed.handle)));
            }
        }
    }
}
