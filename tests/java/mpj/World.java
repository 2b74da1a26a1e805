import mpi.Intracomm;
import mpi.MPI;
import org.junit.jupiter.api.BeforeEach;

/** The job, as the tests see it. They need at least 3 ranks. */
abstract class World {
    final Intracomm world = MPI.COMM_WORLD;
    final int rank = world.Rank();
    final int size = world.Size();
    final int next = (rank + 1) % size;
    final int previous = (rank + size - 1) % size;

    @BeforeEach
    void meet() {
        world.Barrier();
    }
}
