package mpi;

import dunlin.internal.Topology;

/** A grid, and this process's place in it. */
public final class CartParms {
    private final Topology.Grid grid;

    CartParms(Topology.Grid grid) {
        this.grid = grid;
    }

    public int getDimCount() {
        return grid.dimensions().length;
    }

    public int getDim(int i) {
        return grid.dimensions()[i];
    }

    public boolean getPeriod(int i) {
        return grid.periods()[i];
    }

    public int getCoord(int i) {
        return grid.coordinates()[i];
    }
}
