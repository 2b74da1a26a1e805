package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Errors;
import dunlin.internal.Operation;
import java.util.Objects;

/** An operation for reductions. */
public class Op {
    private final long handle;
    private final User_function function;
    private final boolean commutes;

    Op(long handle, User_function function, boolean commutes) {
        this.handle = handle;
        this.function = function;
        this.commutes = commutes;
    }

    /** An operation that does not commute is applied in rank order. */
    public Op(User_function function, boolean commute) {
        this(MPI_OP_NULL, Objects.requireNonNull(function), commute);
    }

    /** Has nothing to do: an operation holds nothing in MPI. */
    public void free() {}

    /** The operation on primitives. */
    Operation on(Datatype datatype) {
        if (function instanceof Location && !(datatype.Size() == 2 && datatype.type.dense)) {
            throw Errors.of(MPI_ERR_OP, "MAXLOC and MINLOC need pairs, such as MPI.DOUBLE2");
        }
        if (function == null || (handle != MPI_OP_NULL && datatype == MPI.INT2)) {
            return Operation.predefined(handle, datatype.type);
        }
        return Operation.of((in, inOut, offset, count)
                                -> function.Call(in, offset, inOut, offset, count, datatype),
                            commutes, datatype.type, datatype.base.element());
    }

    ObjectCollective.Combiner onObjects(Datatype datatype) {
        if (handle != MPI_OP_NULL) {
            throw Errors.of(MPI_ERR_OP, "objects can be reduced only by a User_function");
        }
        return (in, inOut)
                   -> function.Call(in.buffer(), in.offset(), inOut.buffer(), inOut.offset(), in.count(),
                                    datatype);
    }
}
