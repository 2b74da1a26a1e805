import mpi.MPI;
import mpi.MPIException;

/** {@link PingPong} with Open MPI's API. */
public final class OpenMpiPingPong {
    private OpenMpiPingPong() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.getRank();
        PingPong pingPong = new PingPong(rank);
        int length = PingPong.LONGEST / Double.BYTES;
        pingPong.report("Open MPI API, buffers",
                        bounce(rank, MPI.newDoubleBuffer(length), MPI.newDoubleBuffer(length)));
        pingPong.report("Open MPI API, arrays", bounce(rank, new double[length], new double[length]));
        MPI.Finalize();
    }

    private static PingPong.Bounce bounce(int rank, Object out, Object in) {
        return (bytes, trips) -> {
            for (int trip = 0; trip < trips; trip++) {
                if (rank == 0) {
                    MPI.COMM_WORLD.send(out, bytes / Double.BYTES, MPI.DOUBLE, 1, 0);
                }
                MPI.COMM_WORLD.recv(in, bytes / Double.BYTES, MPI.DOUBLE, 1 - rank, 0);
                if (rank == 1) {
                    MPI.COMM_WORLD.send(out, bytes / Double.BYTES, MPI.DOUBLE, 0, 0);
                }
            }
        };
    }
}
