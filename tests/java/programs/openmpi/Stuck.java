import mpi.MPI;
import mpi.MPIException;

/** Waits for a message that nobody sends. */
public final class Stuck {
    private Stuck() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 0, 7);
        MPI.Finalize();
    }
}
