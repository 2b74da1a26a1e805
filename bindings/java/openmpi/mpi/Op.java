package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Element;
import dunlin.internal.Errors;
import dunlin.internal.Operation;
import java.nio.ByteBuffer;
import java.util.Objects;

/** An operation for reductions. */
public final class Op implements Freeable {
    private final boolean commutes;
    private UserFunction function;
    /** The null handle for a user's function. */
    final long handle;

    Op(long handle) {
        this.handle = handle;
        commutes = handle != MPI_REPLACE && handle != MPI_NO_OP;
    }

    /** An operation that does not commute is applied in rank order. */
    public Op(UserFunction function, boolean commute) {
        this.function = Objects.requireNonNull(function);
        commutes = commute;
        handle = MPI_OP_NULL;
    }

    static Operation on(Op op, Datatype datatype) throws MPIException {
        UserFunction user = op == null ? null : op.function;
        if (user == null) {
            return Operation.predefined(op == null ? MPI_OP_NULL : op.handle, Datatype.core(datatype));
        }
        if (user.takesOnlyArrays() && datatype != null && Datatype.core(datatype).dense) {
            return Operation.of((in, inOut, offset, count)
                                    -> user.call(in, inOut, count, datatype),
                                op.commutes, Datatype.core(datatype), datatype.element);
        }
        return Operation.of((in, inOut, offset, count)
                                -> user.call(wrap(in, offset), wrap(inOut, offset), count, datatype),
                            op.commutes, Datatype.core(datatype), Element.BYTE);
    }

    private static ByteBuffer wrap(Object bytes, int offset) {
        return MPI.slice((byte[]) bytes, offset);
    }

    public boolean isCommutative() {
        return commutes;
    }

    @Override
    public void free() throws MPIException {
        if (function == null) {
            throw Errors.of(MPI_ERR_OP, "a predefined or null operation cannot be freed");
        }
        function = null;
    }

    public boolean isNull() {
        return function == null && handle == MPI_OP_NULL;
    }
}
