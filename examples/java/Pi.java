import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Computes pi as the area under 4 / (1 + x * x) from 0 to 1. Each rank adds up every n-th strip.
 *
 * <pre>
 * mpijavac Pi.java
 * mpiexec -n 4 mpijava Pi
 * </pre>
 */
public final class Pi {
    private static final int STRIPS = 10_000_000;

    private Pi() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int ranks = world.getSize();

        double[] area = {0};
        for (int strip = world.getRank(); strip < STRIPS; strip += ranks) {
            double x = (strip + 0.5) / STRIPS;
            area[0] += 4 / (1 + x * x) / STRIPS;
        }
        world.reduce(area, 1, MPI.DOUBLE, MPI.SUM, 0);

        if (world.getRank() == 0) {
            System.out.printf("%d ranks make pi %.9f%n", ranks, area[0]);
        }
        MPI.Finalize();
    }
}
