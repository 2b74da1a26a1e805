import mpi.MPI;

/** Sends an object to itself. */
public final class Echo {
    private Echo() {}

    public static void main(String[] args) {
        MPI.Init(args);
        MPI.COMM_SELF.Sendrecv_replace(new String[] {"hello"}, 0, 1, MPI.OBJECT, 0, 0, 0, 0);
        MPI.Finalize();
    }
}
