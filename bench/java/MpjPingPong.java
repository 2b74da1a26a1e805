import mpi.MPI;
import mpi.MPIException;

/** {@link PingPong} with the mpiJava 1.2 API. */
public final class MpjPingPong {
    private MpjPingPong() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.Rank();
        PingPong pingPong = new PingPong(rank);
        int length = PingPong.LONGEST / Double.BYTES;
        pingPong.report("mpiJava 1.2, arrays", bounce(rank, new double[length], new double[length]));
        MPI.Finalize();
    }

    private static PingPong.Bounce bounce(int rank, Object out, Object in) {
        return (bytes, trips) -> {
            for (int trip = 0; trip < trips; trip++) {
                if (rank == 0) {
                    MPI.COMM_WORLD.Send(out, 0, bytes / Double.BYTES, MPI.DOUBLE, 1, 0);
                }
                MPI.COMM_WORLD.Recv(in, 0, bytes / Double.BYTES, MPI.DOUBLE, 1 - rank, 0);
                if (rank == 1) {
                    MPI.COMM_WORLD.Send(out, 0, bytes / Double.BYTES, MPI.DOUBLE, 0, 0);
                }
            }
        };
    }
}
