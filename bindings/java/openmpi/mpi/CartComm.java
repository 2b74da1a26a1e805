package mpi;

import dunlin.internal.Communicator;
import dunlin.internal.Topology;

/** A communicator whose ranks form a grid. */
public final class CartComm extends Intracomm {
    CartComm(Communicator comm) {
        super(comm);
    }

    @Override
    CartComm wrap(Communicator copy) {
        return new CartComm(copy);
    }

    @Override
    public CartComm clone() {
        return (CartComm) super.clone();
    }

    @Override
    public CartComm dup() throws MPIException {
        return (CartComm) super.dup();
    }

    @Override
    public CartComm iDup() throws MPIException {
        return (CartComm) super.iDup();
    }

    @Override
    public CartComm dupWithInfo(Info info) throws MPIException {
        return (CartComm) super.dupWithInfo(info);
    }

    public CartParms getTopo() throws MPIException {
        return new CartParms(new Topology(comm).grid());
    }

    public int getRank(int[] coords) throws MPIException {
        return new Topology(comm).rankAt(coords);
    }

    public int[] getCoords(int rank) throws MPIException {
        return new Topology(comm).coordinatesOf(rank);
    }

    public ShiftParms shift(int direction, int disp) throws MPIException {
        return new ShiftParms(new Topology(comm).shift(direction, disp));
    }

    public CartComm sub(boolean[] remainDims) throws MPIException {
        return new CartComm(new Topology(comm).subgrid(remainDims));
    }

    public int map(int[] dims, boolean[] periods) throws MPIException {
        return new Topology(comm).mapGrid(dims, periods);
    }

    /** Fills in the dimensions that are 0, as evenly as it can. */
    public static void createDims(int nnodes, int[] dims) throws MPIException {
        Topology.chooseDimensions(nnodes, dims);
    }
}
