package mpi;

import dunlin.internal.Topology;

/** A graph, as {@link Intracomm#Create_graph} takes it. */
public class GraphParms {
    /** Where each node's edges end. */
    public int[] index;
    /** The neighbours of all nodes, in order. */
    public int[] edges;

    public GraphParms() {}

    GraphParms(Topology.Graph graph) {
        index = graph.index();
        edges = graph.edges();
    }
}
