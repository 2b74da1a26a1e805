package mpi;

import dunlin.internal.Topology;

/** The partners of a shift on a grid. Beyond an edge, one is {@link MPI#PROC_NULL}. */
public final class ShiftParms {
    private final Topology.Shift shift;

    ShiftParms(Topology.Shift shift) {
        this.shift = shift;
    }

    public int getRankSource() {
        return shift.source();
    }

    public int getRankDest() {
        return shift.destination();
    }
}
