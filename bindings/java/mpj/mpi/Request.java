package mpi;

import dunlin.internal.Completion;
import dunlin.internal.Envelope;
import dunlin.internal.Pending;
import java.util.Arrays;
import java.util.Objects;

/**
 * A nonblocking operation. The array of a receive is filled by the call that finds the operation complete.
 */
public class Request {
    Pending pending;

    Request(Pending pending) {
        this.pending = pending;
    }

    public Status Wait() {
        return Status.of(pending.await());
    }

    /** Returns null if the operation is not complete. */
    public Status Test() {
        return Status.of(pending.test());
    }

    /** An operation that is under way goes on. */
    public void Free() {
        Pending freed = pending;
        pending = Pending.NONE;
        freed.free();
    }

    public void Cancel() {
        pending.cancel();
    }

    public boolean Is_null() {
        return !pending.isActive();
    }

    /** The index of the status is {@link MPI#UNDEFINED} if no request is active. */
    public static Status Waitany(Request[] requests) {
        return Status.of(completion(requests, true).any());
    }

    /** Returns null if no request is complete. */
    public static Status Testany(Request[] requests) {
        return Status.of(completion(requests, false).any());
    }

    public static Status[] Waitall(Request[] requests) {
        return statuses(completion(requests, true).all());
    }

    /** Returns null unless all requests are complete. */
    public static Status[] Testall(Request[] requests) {
        return statuses(completion(requests, false).all());
    }

    /** Returns a status for each complete request, and none if no request is active. */
    public static Status[] Waitsome(Request[] requests) {
        return some(completion(requests, true));
    }

    /** Returns a status for each complete request. */
    public static Status[] Testsome(Request[] requests) {
        return some(completion(requests, false));
    }

    private static Status[] some(Completion completion) {
        return Objects.requireNonNullElse(statuses(completion.some()), new Status[0]);
    }

    private static Completion completion(Request[] requests, boolean wait) {
        return new Completion(requests, request -> request.pending, wait);
    }

    private static Status[] statuses(Envelope[] envelopes) {
        if (envelopes == null) {
            return null;
        }
        Status[] statuses = new Status[envelopes.length];
        Arrays.setAll(statuses, i -> Status.of(envelopes[i]));
        return statuses;
    }
}
