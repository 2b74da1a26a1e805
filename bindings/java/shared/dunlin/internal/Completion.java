package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Function;
import mpi.MPIException;

/** Waits for, or tests, several operations at once. An instance serves one call. */
public final class Completion {
    private final Pending[] operations;
    private final boolean wait;
    private final long[] handles;
    private final ByteBuffer statuses;
    /** For each status, the operation that it belongs to. */
    private final int[] indices;
    private int code;

    /** A null element of the array counts as a null request. */
    public <R> Completion(R[] requests, Function<R, Pending> operationOf, boolean wait) {
        operations = new Pending[requests.length];
        handles = new long[requests.length];
        indices = new int[requests.length];
        for (int i = 0; i < requests.length; i++) {
            operations[i] = requests[i] == null ? Pending.NONE : operationOf.apply(requests[i]);
            handles[i] = operations[i].handle;
            indices[i] = i;
        }
        this.wait = wait;
        statuses = ByteBuffer.allocate(Math.multiplyExact(handles.length, Envelope.BYTES))
                       .order(ByteOrder.nativeOrder());
    }

    /** Returns null if not all are complete. */
    public Envelope[] all() throws MPIException {
        int flag = make(f -> {
            long requests = f.inOut(handles);
            long out = f.inOut(statuses.array());
            return wait ? MPI_Waitall(handles.length, requests, out)
                        : MPI_Testall(handles.length, requests, f.result, out);
        });
        return wait || flag != 0 || code != MPI_SUCCESS ? finish(handles.length) : null;
    }

    /** Returns null if none is complete, and a status without an index if none is active. */
    public Envelope any() throws MPIException {
        if (Arrays.stream(operations).noneMatch(Pending::isActive)) {
            return Envelope.EMPTY;
        }
        int index = make(f -> {
            long requests = f.inOut(handles);
            long out = f.inOut(statuses.array());
            return wait ? MPI_Waitany(handles.length, requests, f.result, out)
                        : MPI_Testany(handles.length, requests, f.result, f.second, out);
        });
        if (index < 0 || index >= handles.length) {
            Errors.check(code);
            return null;
        }
        indices[0] = index;
        return finish(1)[0];
    }

    /** Returns null if none is active. */
    public Envelope[] some() throws MPIException {
        int count = make(f -> {
            long requests = f.inOut(handles);
            long places = f.inOut(indices);
            long out = f.inOut(statuses.array());
            return wait ? MPI_Waitsome(handles.length, requests, f.result, places, out)
                        : MPI_Testsome(handles.length, requests, f.result, places, out);
        });
        if (count < 0) {
            Errors.check(code);
            return null;
        }
        return finish(count);
    }

    /** Keeps the call's results even if it fails, since it may have released some of the requests. */
    private int make(Call call) throws MPIException {
        for (Pending operation : operations) {
            if (operation.isActive()) {
                if (operation.listedBy == this) {
                    throw Errors.of(MPI_ERR_REQUEST, "the array holds the same request twice");
                }
                operation.listedBy = this;
            }
        }
        try (Frame frame = Calls.begin()) {
            frame.result(-1);
            code = call.make(frame);
            frame.deliver();
            return frame.intAt(frame.result);
        }
    }

    /** One operation's failure does not keep the others from their results. The first failure is thrown. */
    private Envelope[] finish(int count) throws MPIException {
        Envelope[] results = new Envelope[count];
        Throwable failure = null;
        for (int i = 0; i < count; i++) {
            int at = i * Envelope.BYTES;
            results[i] = new Envelope(statuses, at).withIndex(indices[i]);
            try {
                if (handles[indices[i]] == MPI_REQUEST_NULL) {
                    boolean inStatus = code != MPI_SUCCESS && Errors.classOf(code) == MPI_ERR_IN_STATUS;
                    operations[indices[i]].finish(results[i],
                                                  inStatus ? Envelope.errorAt(statuses, at) : code);
                }
            } catch (Exception thrown) {
                failure = failure == null ? thrown : failure;
            }
        }
        Errors.rethrow(failure);
        Errors.check(code);
        return results;
    }
}
