package mpi;

import dunlin.internal.Topology;

/** A graph, as {@link Intracomm#createGraph} takes it. */
public final class GraphParms {
    private final Topology.Graph graph;

    GraphParms(Topology.Graph graph) {
        this.graph = graph;
    }

    public int getIndexCount() {
        return graph.index().length;
    }

    public int getIndex(int i) {
        return graph.index()[i];
    }

    public int getEdgeCount() {
        return graph.edges().length;
    }

    public int getEdge(int i) {
        return graph.edges()[i];
    }
}
