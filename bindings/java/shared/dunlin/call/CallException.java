package dunlin.call;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A collective call failed. The service stays usable. */
public final class CallException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Why a call failed. */
    public enum Cause {
        /** A server's method threw an exception, or a sender could not serialize a value. */
        METHOD_FAILED,
        /** Clients made different calls, or servers offer different methods. */
        DISAGREEMENT,
        /** The servers have no method of that name. */
        UNKNOWN_METHOD,
        /** The two sides declare the method differently. */
        WRONG_SIGNATURE,
        /** A scatter has the wrong length, or parts do not cover their array. */
        WRONG_LENGTH,
        /** A declaration or an argument is invalid. */
        MISUSE,
        /** The other side speaks another version of the protocol, or its message cannot be read. */
        BAD_PROTOCOL,
        /** A client's time limit passed. */
        TIMED_OUT,
        /** Another client cancelled the call. */
        CANCELLED,
        /** A server has failed, and the others have not finished that call. */
        STRANDED
    }

    /**
     * What went wrong at one rank.
     *
     * @param cause the kind of failure
     * @param atServer whether it arose at a server, and not at a client
     * @param rank the rank in that group, or -1
     * @param earlier it arose in a call that nobody waited for. The call that reports it did not run
     * @param method "Service.method", or empty
     * @param message for an exception, its class and message
     */
    public record Failure(Cause cause, boolean atServer, int rank, boolean earlier, String method,
                          String message) implements Serializable {}

    private final Failure[] failures;

    private CallException(String message, List<Failure> failures) {
        super(message);
        this.failures = failures.toArray(Failure[] ::new);
    }

    /** One or more failures, such as one for each server that threw an exception. */
    public List<Failure> failures() {
        return List.of(failures);
    }

    /** Frees the native list, and throws unless it is empty. */
    static void check(long list) {
        if (list != 0) {
            throw from(list);
        }
    }

    /** Frees a native list that is not empty. */
    static CallException from(long list) {
        List<Failure> failures = new ArrayList<>();
        StringJoiner lines = new StringJoiner("\n");
        for (long next = list; next != 0;) {
            long[] fields = Native.failureFields(next);
            failures.add(new Failure(Cause.values()[(int) fields[0] - 1], fields[1] != 0, (int) fields[2],
                                     fields[3] != 0, Native.text(fields[4]), Native.text(fields[5])));
            lines.add(Native.text(fields[6]));
            next = fields[7];
        }
        Native.freeFailures(list);
        return new CallException(lines.toString(), failures);
    }
}
