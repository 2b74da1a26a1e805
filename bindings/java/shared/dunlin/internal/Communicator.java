package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.util.concurrent.atomic.AtomicInteger;
import mpi.MPIException;

/** A communicator's handle, what bounds checks need to know of it, and the calls that make others from it. */
public final class Communicator {
    public static final Communicator NULL = new Communicator(MPI_COMM_NULL);
    public static final Communicator WORLD = new Communicator(MPI_COMM_WORLD);
    public static final Communicator SELF = new Communicator(MPI_COMM_SELF);

    private record Shape(int rank, int size, boolean inter, int peers) {}

    public final long handle;
    private final AtomicInteger references = new AtomicInteger(1);
    private final Meetings[] meetings = new Meetings[Collectives.Kind.values().length];
    private Shape shape;
    private Topology.Degrees degrees;

    private Communicator(long handle) {
        this.handle = handle;
    }

    public static Communicator of(long handle) {
        return handle == MPI_COMM_NULL ? NULL : new Communicator(handle);
    }

    /** Makes the call, which leaves a new communicator in {@link Frame#result}. */
    public static Communicator from(Call constructor) throws MPIException {
        return of(Calls.wide(constructor));
    }

    private Shape shape() throws MPIException {
        Environment.requireRunning();
        if (shape == null) {
            int size = Calls.integer(f -> MPI_Comm_size(handle, f.result));
            boolean inter = Calls.flag(f -> MPI_Comm_test_inter(handle, f.result));
            shape = new Shape(Calls.integer(f -> MPI_Comm_rank(handle, f.result)), size, inter,
                              inter ? remoteSize() : size);
        }
        return shape;
    }

    Topology.Degrees degrees() throws MPIException {
        if (degrees == null) {
            degrees = new Topology(this).degrees();
        }
        return degrees;
    }

    /** MPI lets only one thread at a time make a communicator's collective calls. */
    Meetings meetings(Collectives.Kind kind) {
        if (meetings[kind.ordinal()] == null) {
            meetings[kind.ordinal()] = new Meetings();
        }
        return meetings[kind.ordinal()];
    }

    public int rank() throws MPIException {
        return shape().rank;
    }

    public int size() throws MPIException {
        return shape().size;
    }

    public boolean isInter() throws MPIException {
        return shape().inter;
    }

    /** The number of ranks that messages can go to. */
    public int peers() throws MPIException {
        return shape().peers;
    }

    public int remoteSize() throws MPIException {
        return Calls.integer(f -> MPI_Comm_remote_size(handle, f.result));
    }

    boolean isRoot(int root) throws MPIException {
        return root == (isInter() ? MPI_ROOT : rank());
    }

    /** Whether this rank sends to, or receives from, the root. */
    boolean isLeaf(int root) throws MPIException {
        return !isInter() || root >= 0;
    }

    public long group() throws MPIException {
        return Calls.wide(f -> MPI_Comm_group(handle, f.result));
    }

    public long remoteGroup() throws MPIException {
        return Calls.wide(f -> MPI_Comm_remote_group(handle, f.result));
    }

    public int compare(Communicator other) throws MPIException {
        return Calls.integer(f -> MPI_Comm_compare(handle, other.handle, f.result));
    }

    public Call duplicating() {
        return f -> MPI_Comm_dup(handle, f.result, f.request());
    }

    public Communicator split(int color, int key) throws MPIException {
        return from(f -> MPI_Comm_split(handle, color, key, f.result));
    }

    public Communicator create(long group) throws MPIException {
        return from(f -> MPI_Comm_create(handle, group, f.result));
    }

    /** An intercommunicator, whose leaders meet on this communicator. */
    public Communicator bridge(Communicator local, int localLeader, int remoteLeader, int tag)
        throws MPIException {
        return from(
            f -> MPI_Intercomm_create(local.handle, localLeader, handle, remoteLeader, tag, f.result));
    }

    public Communicator merge(boolean high) throws MPIException {
        return from(f -> MPI_Intercomm_merge(handle, high ? 1 : 0, f.result));
    }

    /** Keeps the handle valid until a matching {@link #release}. */
    void retain() throws MPIException {
        shape();
        references.incrementAndGet();
    }

    void release() throws MPIException {
        if (references.decrementAndGet() == 0) {
            Calls.run(f -> MPI_Comm_free(f.result(handle)));
        }
    }

    /** Gives up the user's reference. */
    public void free() throws MPIException {
        if (this == NULL || this == WORLD || this == SELF) {
            throw Errors.of(MPI_ERR_COMM, "a predefined or null communicator cannot be freed");
        }
        release();
    }

    /** The value of an attribute such as MPI_TAG_UB, or null. */
    public Integer predefinedAttribute(int key) throws MPIException {
        if (key < MPI_TAG_UB || key > MPI_UNIVERSE_SIZE) {
            throw Errors.of(MPI_ERR_KEYVAL, key + " is not a key for communicators");
        }
        return Calls.make(
            f
            -> MPI_Comm_get_attr(handle, key, f.result, f.second),
            f -> f.intAt(f.second) == 0 ? null : Integer.valueOf(Environment.intAt(f.longAt(f.result))));
    }

    /** Ends the job, after what the program has printed. */
    public void abort(int code) throws MPIException {
        System.out.flush();
        System.err.flush();
        Calls.run(f -> MPI_Abort(handle, code));
    }
}
