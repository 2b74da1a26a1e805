package mpi;

import dunlin.internal.Communicator;
import dunlin.internal.Topology;

/** A communicator whose ranks form a grid. */
public class Cartcomm extends Intracomm {
    Cartcomm(Communicator comm) {
        super(comm);
    }

    @Override
    Cartcomm wrap(Communicator copy) {
        return new Cartcomm(copy);
    }

    public CartParms Get() {
        return new CartParms(new Topology(comm).grid());
    }

    public int Rank(int[] coords) {
        return new Topology(comm).rankAt(coords);
    }

    public int[] Coords(int rank) {
        return new Topology(comm).coordinatesOf(rank);
    }

    public ShiftParms Shift(int direction, int disp) {
        return new ShiftParms(new Topology(comm).shift(direction, disp));
    }

    public Cartcomm Sub(boolean[] remainDims) {
        return orNull(new Topology(comm).subgrid(remainDims), Cartcomm::new);
    }

    public int Map(int[] dims, boolean[] periods) {
        return MPI.orUndefined(new Topology(comm).mapGrid(dims, periods));
    }

    /** Fills in the dimensions that are 0, as evenly as it can. */
    public static void Dims_create(int nnodes, int[] dims) {
        Topology.chooseDimensions(nnodes, dims);
    }
}
