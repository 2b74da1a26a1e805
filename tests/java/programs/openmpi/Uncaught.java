import mpi.MPI;
import mpi.MPIException;

/** Rank 1 fails while rank 0 waits for it. */
public final class Uncaught {
    private Uncaught() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, MPI.COMM_WORLD.getRank() + 1, 0);
        MPI.Finalize();
    }
}
