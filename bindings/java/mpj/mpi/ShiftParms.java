package mpi;

import dunlin.internal.Topology;

/** The partners of a shift on a grid. Beyond an edge, one is {@link MPI#PROC_NULL}. */
public class ShiftParms {
    /** The rank to receive from. */
    public int rank_source;
    /** The rank to send to. */
    public int rank_dest;

    ShiftParms(Topology.Shift shift) {
        rank_source = shift.source();
        rank_dest = shift.destination();
    }
}
