package dunlin.internal;

import static dunlin.internal.Abi.MPI_ERR_REQUEST;

import mpi.MPIException;

/**
 * A persistent request: a nonblocking call that is made anew at each start, so that arrays are copied then.
 */
public final class Persistent {
    private final Type type;
    private final Communicator comm;
    private Call call;

    /** The call may use the datatype and the communicator even after the user has freed them. */
    public Persistent(Type type, Communicator comm, Call call) throws MPIException {
        comm.retain();
        type.retain();
        this.type = type;
        this.comm = comm;
        this.call = call;
    }

    public static Persistent send(Messages.Mode mode, Data data, int rank, int tag, Communicator comm)
        throws MPIException {
        Region.check(data, false);
        return new Persistent(data.type(), comm, Messages.sending(mode, data, rank, tag, comm.handle));
    }

    public static Persistent receive(Data data, int rank, int tag, Communicator comm) throws MPIException {
        Region.check(data, true);
        return new Persistent(data.type(), comm, Messages.receiving(data, rank, tag, comm.handle));
    }

    /** Starts the call, which last ran as {@code previous}. */
    public Pending start(Pending previous) throws MPIException {
        if (isFreed() || previous.isActive()) {
            throw Errors.of(MPI_ERR_REQUEST,
                            isFreed() ? "the request has been freed" : "the request is still active");
        }
        return Calls.start(call);
    }

    public boolean isFreed() {
        return call == null;
    }

    public void free() throws MPIException {
        Environment.requireRunning();
        if (!isFreed()) {
            call = null;
            type.release();
            comm.release();
        }
    }
}
