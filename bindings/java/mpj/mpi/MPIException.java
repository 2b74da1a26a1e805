package mpi;

import static dunlin.internal.Abi.*;

/** An error that MPI, or a check of the arguments, has found. It is unchecked. */
public class MPIException extends mpjdev.MPJDevException {
    private static final long serialVersionUID = 1;

    private final int code;
    private final int kind;

    public MPIException(int errorCode, int errorClass, String message) {
        super(message);
        code = errorCode;
        kind = errorClass;
    }

    public MPIException() {
        this((String) null);
    }

    public MPIException(String message) {
        this(MPI_ERR_OTHER, MPI_ERR_OTHER, message);
    }

    public MPIException(Throwable cause) {
        this(String.valueOf(cause));
        initCause(cause);
    }

    public int getErrorCode() {
        return code;
    }

    /** One of the constants such as {@link MPI#ERR_RANK}. */
    public int getErrorClass() {
        return kind;
    }
}
