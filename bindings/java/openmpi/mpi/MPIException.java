package mpi;

import static dunlin.internal.Abi.*;

/** An error that MPI, or a check of the arguments, has found. */
public class MPIException extends Exception {
    private static final long serialVersionUID = 1;

    private final int errorCode;
    private final int errorClass;

    public MPIException(int errorCode, int errorClass, String message) {
        super(message);
        this.errorCode = errorCode;
        this.errorClass = errorClass;
    }

    public MPIException(String message) {
        this(MPI_ERR_OTHER, MPI_ERR_OTHER, message);
    }

    public MPIException(Throwable cause) {
        this(String.valueOf(cause));
        initCause(cause);
    }

    public int getErrorCode() {
        return errorCode;
    }

    /** One of the constants such as {@link MPI#ERR_RANK}. */
    public int getErrorClass() {
        return errorClass;
    }
}
