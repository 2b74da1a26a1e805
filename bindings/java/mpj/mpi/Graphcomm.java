package mpi;

import dunlin.internal.Communicator;
import dunlin.internal.Topology;

/** A communicator whose ranks form a graph. */
public class Graphcomm extends Intracomm {
    Graphcomm(Communicator comm) {
        super(comm);
    }

    @Override
    Graphcomm wrap(Communicator copy) {
        return new Graphcomm(copy);
    }

    public GraphParms Get() {
        return new GraphParms(new Topology(comm).graph());
    }

    public int[] Neighbours(int rank) {
        return new Topology(comm).neighborsOf(rank);
    }

    public int Map(int[] index, int[] edges) {
        return MPI.orUndefined(new Topology(comm).mapGraph(index, edges));
    }
}
