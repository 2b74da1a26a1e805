package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.nio.ByteBuffer;
import mpi.MPIException;

/**
 * A copy of an MPI_Status, whose layout the standard ABI fixes. It has no error, since a failure is thrown.
 *
 * @param source the sender's rank
 * @param tag the message's tag
 * @param first bytes that are private to MPI
 * @param second more of them
 * @param third the last of them
 * @param index the request's place in its array, or MPI_UNDEFINED
 */
public record Envelope(int source, int tag, int first, long second, long third, int index) {
    static final int BYTES = 32;

    /** The status of a null request. */
    public static final Envelope EMPTY = new Envelope(MPI_ANY_SOURCE, MPI_ANY_TAG, 0, 0, 0, MPI_UNDEFINED);

    Envelope(ByteBuffer bytes, int at) {
        this(bytes.getInt(at), bytes.getInt(at + 4), bytes.getInt(at + 12), bytes.getLong(at + 16),
             bytes.getLong(at + 24), MPI_UNDEFINED);
    }

    static int errorAt(ByteBuffer bytes, int at) {
        return bytes.getInt(at + 8);
    }

    void store(ByteBuffer bytes, int at) {
        bytes.putInt(at, source).putInt(at + 4, tag).putInt(at + 8, MPI_SUCCESS).putInt(at + 12, first);
        bytes.putLong(at + 16, second).putLong(at + 24, third);
    }

    public Envelope withIndex(int place) {
        return new Envelope(source, tag, first, second, third, place);
    }

    public int count(Type type) throws MPIException {
        return Calls.integer(f -> MPI_Get_count(f.status(this), type.handle, f.result));
    }

    public long elements(Type type) throws MPIException {
        return Calls.wide(f -> MPI_Get_elements_c(f.status(this), type.handle, f.result));
    }

    public boolean isCancelled() throws MPIException {
        return Calls.flag(f -> MPI_Test_cancelled(f.status(this), f.result));
    }
}
