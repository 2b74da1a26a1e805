package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Calls;
import dunlin.internal.Communicator;
import dunlin.internal.Topology;

/** This process's neighbours in a distributed graph. */
public final class DistGraphNeighbors {
    private final int[] sources;
    private final int[] sourceWeights;
    private final int[] destinations;
    private final int[] destinationWeights;
    private final boolean weighted;

    DistGraphNeighbors(Communicator comm) throws MPIException {
        Topology.Degrees degrees = new Topology(comm).degrees();
        sources = new int[degrees.in()];
        sourceWeights = new int[degrees.in()];
        destinations = new int[degrees.out()];
        destinationWeights = new int[degrees.out()];
        weighted = degrees.weighted();
        Calls.run(f
                  -> MPI_Dist_graph_neighbors(comm.handle, degrees.in(), f.inOut(sources),
                                              f.inOut(sourceWeights), degrees.out(), f.inOut(destinations),
                                              f.inOut(destinationWeights)));
    }

    public int getInDegree() {
        return sources.length;
    }

    public int getOutDegree() {
        return destinations.length;
    }

    public boolean isWeighted() {
        return weighted;
    }

    public int getSource(int i) {
        return sources[i];
    }

    public int getSourceWeight(int i) {
        return sourceWeights[i];
    }

    public int getDestination(int i) {
        return destinations[i];
    }

    public int getDestinationWeight(int i) {
        return destinationWeights[i];
    }
}
