package mpi;

import dunlin.internal.Topology;

/** A grid, and this process's place in it. */
public class CartParms {
    /** The number of ranks along each dimension. */
    public int[] dims;
    /** Whether each dimension wraps around. */
    public boolean[] periods;
    /** This process's coordinates. */
    public int[] coords;

    CartParms(Topology.Grid grid) {
        dims = grid.dimensions();
        periods = grid.periods();
        coords = grid.coordinates();
    }
}
