package mpi;

import dunlin.internal.Call;
import dunlin.internal.Calls;
import dunlin.internal.Completion;
import dunlin.internal.Envelope;
import dunlin.internal.Pending;
import java.util.Arrays;

/** A nonblocking operation. It keeps its buffers alive until it is complete. */
public class Request implements Freeable {
    Pending pending;

    Request(Pending pending) {
        this.pending = pending;
    }

    static Request started(Call call) throws MPIException {
        return new Request(Calls.start(call));
    }

    /** An operation that is under way goes on. */
    @Override
    public void free() throws MPIException {
        Pending freed = pending;
        pending = Pending.NONE;
        freed.free();
    }

    public final void cancel() throws MPIException {
        pending.cancel();
    }

    public boolean isNull() {
        return !pending.isActive();
    }

    public final Status waitStatus() throws MPIException {
        return new Status(pending.await());
    }

    public final void waitFor() throws MPIException {
        pending.await();
    }

    /** Returns null if the operation is not complete. */
    public final Status testStatus() throws MPIException {
        return Status.of(pending.test());
    }

    /** Like {@link #testStatus}, but the request stays active. */
    public final Status getStatus() throws MPIException {
        return Status.of(pending.peek());
    }

    public final boolean test() throws MPIException {
        return pending.test() != null;
    }

    public static Status waitAnyStatus(Request[] requests) throws MPIException {
        return Status.of(of(requests, true).any());
    }

    /** Returns the index of a complete request, or {@link MPI#UNDEFINED} if none is active. */
    public static int waitAny(Request[] requests) throws MPIException {
        return waitAnyStatus(requests).getIndex();
    }

    /** Returns null if no request is complete. */
    public static Status testAnyStatus(Request[] requests) throws MPIException {
        return Status.of(of(requests, false).any());
    }

    /** Returns the index of a complete request, or {@link MPI#UNDEFINED}. */
    public static int testAny(Request[] requests) throws MPIException {
        Status status = testAnyStatus(requests);
        return status == null ? MPI.UNDEFINED : status.getIndex();
    }

    public static Status[] waitAllStatus(Request[] requests) throws MPIException {
        return Status.of(of(requests, true).all());
    }

    public static void waitAll(Request[] requests) throws MPIException {
        of(requests, true).all();
    }

    /** Returns null unless all requests are complete. */
    public static Status[] testAllStatus(Request[] requests) throws MPIException {
        return Status.of(of(requests, false).all());
    }

    public static boolean testAll(Request[] requests) throws MPIException {
        return of(requests, false).all() != null;
    }

    /** Returns null if no request is active. */
    public static Status[] waitSomeStatus(Request[] requests) throws MPIException {
        return Status.of(of(requests, true).some());
    }

    /** Returns the indices of the complete requests, or null if none is active. */
    public static int[] waitSome(Request[] requests) throws MPIException {
        return indices(of(requests, true).some());
    }

    /** Returns null if no request is active. */
    public static Status[] testSomeStatus(Request[] requests) throws MPIException {
        return Status.of(of(requests, false).some());
    }

    /** Returns the indices of the complete requests, or null if none is active. */
    public static int[] testSome(Request[] requests) throws MPIException {
        return indices(of(requests, false).some());
    }

    private static Completion of(Request[] requests, boolean wait) {
        return new Completion(requests, request -> request.pending, wait);
    }

    private static int[] indices(Envelope[] statuses) {
        return statuses == null ? null : Arrays.stream(statuses).mapToInt(Envelope::index).toArray();
    }
}
