import mpi.Intercomm;
import mpi.MPI;
import mpi.MPIException;

/** Calls MPI too early and too late, and spawns a copy of itself in between. Usage: Life MPIJAVA CLASSES. */
public final class Life {
    private Life() {}

    public static void main(String[] args) throws MPIException {
        if (args.length == 0) {
            child(args);
            return;
        }
        tryBarrier();
        MPI.Init(args);
        Intercomm child =
            MPI.COMM_WORLD.spawn(args[0], new String[] {"-cp", args[1], "Life"}, 1, MPI.INFO_NULL, 0, null);
        child.send(new int[] {42}, 1, MPI.INT, 0, 0);
        child.disconnect();
        MPI.Finalize();
        tryBarrier();
    }

    private static void child(String[] args) throws MPIException {
        MPI.Init(args);
        int[] value = new int[1];
        Intercomm.getParent().recv(value, 1, MPI.INT, 0, 0);
        System.out.println("child got " + value[0]);
        Intercomm.getParent().disconnect();
        MPI.Finalize();
    }

    private static void tryBarrier() {
        try {
            MPI.COMM_WORLD.barrier();
        } catch (MPIException error) {
            System.out.println(error.getMessage());
        }
    }
}
