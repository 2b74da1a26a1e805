package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import mpi.MPIException;

/**
 * The operation of one reduction: predefined, or written in Java.
 *
 * <p>MPI tells a callback nothing but the datatype. So each reduction by a Java function has a duplicate of
 * its datatype, whose handle leads back to the function, whichever call or thread gets to run it.
 */
public final class Operation {
    private static final Map<Long, Operation> BY_DATATYPE = new ConcurrentHashMap<>();
    private static long commuting;
    private static long ordered;

    /** Combines two arrays, in which the items have their origin at {@code offset}. */
    public interface Function {
        void combine(Object in, Object inOut, int offset, int count) throws MPIException;
    }

    /** A reduction that lacks only the handles of its datatype and its operation. */
    interface Reduction {
        int make(Frame frame, long type, long operation) throws MPIException;
    }

    private final long handle;
    private final Type type;
    private final Function function;
    private final Element element;
    private volatile Throwable failure;

    /**
     * The arrays that the function got last. MPI calls it for one piece after another, mostly of one size.
     */
    private Data left;
    private Data right;

    private Operation(long handle, Type type, Function function, Element element) {
        this.handle = handle;
        this.type = type;
        this.function = function;
        this.element = element;
    }

    public static Operation predefined(long handle, Type type) {
        return new Operation(handle, type, null, null);
    }

    /** The function gets copies of the items, in arrays of {@code element}. */
    public static synchronized Operation of(Function function, boolean commutes, Type type, Element element)
        throws MPIException {
        if (commuting == 0) {
            long callback = callback();
            ordered = Calls.wide(f -> MPI_Op_create(callback, 0, f.result));
            commuting = Calls.wide(f -> MPI_Op_create(callback, 1, f.result));
        }
        return new Operation(commutes ? commuting : ordered, type, function, element);
    }

    boolean isPredefined() {
        return function == null;
    }

    /** The address of the C function that calls {@link #combine}. */
    private static native long callback();

    /** The call that reduces with this operation among the ranks of a communicator. */
    Call apply(long communicator, Reduction reduction) {
        if (function == null) {
            return f -> reduction.make(f, type.numericHandle(handle), handle);
        }
        return f -> {
            int code = reduction.make(f, register(f), handle);
            if (code == MPI_SUCCESS && f.request() == 0 && communicator != MPI_COMM_SELF) {
                shareFailure(f, communicator);
            }
            return code;
        };
    }

    private long register(Frame frame) throws MPIException {
        long duplicate = type.borrowDuplicate();
        BY_DATATYPE.put(duplicate, this);
        Pins.forbid();
        frame.onDelivery(() -> Errors.rethrow(failure));
        frame.onClose(() -> {
            Pins.allow();
            BY_DATATYPE.remove(duplicate);
            type.returnDuplicate(duplicate);
        });
        return duplicate;
    }

    /**
     * MPI runs the function on ranks of its choice, and the others must not take a spoilt result for good.
     */
    private void shareFailure(Frame frame, long communicator) throws MPIException {
        int mine = failure == null ? -1 : Calls.integer(f -> MPI_Comm_rank(communicator, f.result));
        Errors.check(
            MPI_Allreduce(frame.result(mine), frame.second, 1, MPI_INT64_T, MPI_MAX, communicator, 0, null));
        long failed = frame.longAt(frame.second);
        if (failure == null && failed >= 0) {
            failure = Errors.of(MPI_ERR_OP, "the user's operation threw an exception on rank " + failed);
        }
    }

    private static void combine(long in, long inOut, int count, long datatype) {
        Operation operation = BY_DATATYPE.get(datatype);
        try {
            if (operation.failure == null && count > 0 && operation.type.size > 0) {
                operation.combine(in, inOut, count);
            }
        } catch (Throwable thrown) {
            operation.failure = thrown;
        }
    }

    private void combine(long in, long inOut, int count) throws MPIException {
        if (left == null || left.count() != count) {
            left = roomFor(count);
            right = roomFor(count);
        }
        new Region(left, true).copy(left, in, true);
        new Region(right, true).copy(right, inOut, true);
        function.combine(left.buffer(), right.buffer(), left.offset(), count);
        new Region(right, false).copy(right, inOut, false);
    }

    private Data roomFor(int count) throws MPIException {
        long end = Math.max(type.end(count), count * type.bounds.extent());
        int offset = Errors.toInt(-Math.floorDiv(Math.min(0, type.start(count)), element.size));
        int length = Errors.toInt(offset - Math.floorDiv(-end, element.size));
        return new Data(element.newArray(length), offset, count, type);
    }
}
