import java.nio.IntBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.BeforeEach;

/** The job, as the tests see it. They need at least 3 ranks. */
abstract class World {
    final Intracomm world = MPI.COMM_WORLD;
    int rank;
    int size;
    int next;
    int previous;

    @BeforeEach
    void meet() throws MPIException {
        rank = world.getRank();
        size = world.getSize();
        next = (rank + 1) % size;
        previous = (rank + size - 1) % size;
        world.barrier();
    }

    static IntBuffer direct(int... values) {
        return MPI.newIntBuffer(values.length).put(values);
    }

    static int[] contents(IntBuffer buffer) {
        return Checks.ints(buffer.capacity(), buffer::get);
    }
}
