package mpi;

import dunlin.internal.Communicator;
import dunlin.internal.Topology;

/** A communicator whose ranks form a graph. */
public final class GraphComm extends Intracomm {
    GraphComm(Communicator comm) {
        super(comm);
    }

    @Override
    GraphComm wrap(Communicator copy) {
        return new GraphComm(copy);
    }

    @Override
    public GraphComm clone() {
        return (GraphComm) super.clone();
    }

    @Override
    public GraphComm dup() throws MPIException {
        return (GraphComm) super.dup();
    }

    @Override
    public GraphComm iDup() throws MPIException {
        return (GraphComm) super.iDup();
    }

    @Override
    public GraphComm dupWithInfo(Info info) throws MPIException {
        return (GraphComm) super.dupWithInfo(info);
    }

    public GraphParms getDims() throws MPIException {
        return new GraphParms(new Topology(comm).graph());
    }

    public int[] getNeighbors(int rank) throws MPIException {
        return new Topology(comm).neighborsOf(rank);
    }

    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        return new DistGraphNeighbors(comm);
    }

    public int map(int[] index, int[] edges) throws MPIException {
        return new Topology(comm).mapGraph(index, edges);
    }
}
