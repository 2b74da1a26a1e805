package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Call;
import dunlin.internal.Communicator;

/** A communicator between two groups. */
public final class Intercomm extends Comm {
    private static Intercomm parent;

    Intercomm(Communicator comm) {
        super(comm);
    }

    static Intercomm from(Call constructor) throws MPIException {
        return new Intercomm(Communicator.from(constructor));
    }

    @Override
    Intercomm wrap(Communicator copy) {
        return new Intercomm(copy);
    }

    @Override
    public Intercomm clone() {
        return (Intercomm) super.clone();
    }

    @Override
    public Intercomm dup() throws MPIException {
        return (Intercomm) super.dup();
    }

    @Override
    public Intercomm iDup() throws MPIException {
        return (Intercomm) super.iDup();
    }

    @Override
    public Intercomm dupWithInfo(Info info) throws MPIException {
        return (Intercomm) super.dupWithInfo(info);
    }

    public int getRemoteSize() throws MPIException {
        return comm.remoteSize();
    }

    public Group getRemoteGroup() throws MPIException {
        return new Group(comm.remoteGroup());
    }

    /** Both groups as one, with the group that says {@code high} last. */
    public Intracomm merge(boolean high) throws MPIException {
        return new Intracomm(comm.merge(high));
    }

    /** The way to the processes that spawned this one. If none did, it {@link #isNull}. */
    public static synchronized Intercomm getParent() throws MPIException {
        if (parent == null) {
            parent = from(f -> MPI_Comm_get_parent(f.result));
            if (!parent.isNull()) {
                parent.setErrhandler(MPI.ERRORS_RETURN);
            }
        }
        return parent;
    }
}
