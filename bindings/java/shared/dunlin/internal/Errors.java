package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.lang.reflect.Array;
import mpi.MPIException;

/** Turns MPI's error codes, and the faults that only Java can see, into exceptions. */
public final class Errors {
    private Errors() {}

    public static void check(int code) throws MPIException {
        if (code != MPI_SUCCESS) {
            throw fromCode(code);
        }
    }

    static MPIException fromCode(int code) throws MPIException {
        String message = Calls.textAtAnyTime((f, text) -> MPI_Error_string(code, text, f.result));
        return new MPIException(code, classOf(code), message);
    }

    static int classOf(int code) {
        try (Frame frame = Frame.open()) {
            return MPI_Error_class(code, frame.result) == MPI_SUCCESS ? frame.intAt(frame.result)
                                                                      : MPI_ERR_UNKNOWN;
        }
    }

    /** Throws what was caught earlier, if anything was. */
    public static void rethrow(Throwable caught) throws MPIException {
        if (caught instanceof MPIException exception) {
            throw exception;
        }
        if (caught instanceof RuntimeException exception) {
            throw exception;
        }
        if (caught instanceof Error error) {
            throw error;
        }
        if (caught != null) {
            throw of(MPI_ERR_OTHER, "a callback failed", caught);
        }
    }

    public static MPIException of(int errorClass, String message) {
        return new MPIException(errorClass, errorClass, message);
    }

    public static MPIException of(int errorClass, String message, Throwable cause) {
        MPIException exception = of(errorClass, message + ": " + cause);
        exception.initCause(cause);
        return exception;
    }

    /** Checks that an array has the elements that MPI will read or write. */
    public static void requireLength(String name, Object array, long length) throws MPIException {
        if (array == null) {
            throw of(MPI_ERR_ARG, "the array of " + name + " is null");
        }
        if (Array.getLength(array) < length) {
            throw of(MPI_ERR_ARG,
                     "there are " + Array.getLength(array) + " " + name + ", but " + length + " are needed");
        }
    }

    /** A size or a count as the int that the APIs return. */
    public static int toInt(long value) throws MPIException {
        if (value != (int) value) {
            throw of(MPI_ERR_VALUE_TOO_LARGE, value + " does not fit an int");
        }
        return (int) value;
    }
}
