import java.nio.IntBuffer;
import mpi.MPI;
import mpi.MPIException;

/** Rank 0 starts a long send, and goes straight to Finalize. */
public final class Unwaited {
    private static final int LENGTH = 1 << 20;

    private Unwaited() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        IntBuffer message = MPI.newIntBuffer(LENGTH);
        if (MPI.COMM_WORLD.getRank() == 0) {
            MPI.COMM_WORLD.iSend(message.put(LENGTH - 1, 42), LENGTH, MPI.INT, 1, 0);
        } else {
            MPI.COMM_WORLD.recv(message, LENGTH, MPI.INT, 0, 0);
            System.out.println(message.get(LENGTH - 1));
        }
        MPI.Finalize();
    }
}
