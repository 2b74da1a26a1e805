package mpi;

import dunlin.internal.Communicator;

/** A communicator between two groups. */
public class Intercomm extends Comm {
    Intercomm(Communicator comm) {
        super(comm);
    }

    @Override
    Intercomm wrap(Communicator copy) {
        return new Intercomm(copy);
    }

    public int Remote_size() {
        return comm.remoteSize();
    }

    public Group Remote_group() {
        return new Group(comm.remoteGroup());
    }

    /** Both groups as one, with the group that says {@code high} last. */
    public Intracomm Merge(boolean high) {
        return new Intracomm(comm.merge(high));
    }
}
