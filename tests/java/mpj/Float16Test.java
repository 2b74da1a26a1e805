import static org.junit.jupiter.api.Assertions.*;

import mpi.Datatype;
import mpi.MPI;
import org.junit.jupiter.api.Test;

class Float16Test extends World {
    /** Ranks 0 and 1 give a number each, and the others 0. */
    private int sum(Datatype type, int first, int second) {
        short[] values = {-1, (short) (rank == 0 ? first : rank == 1 ? second : 0), -1};
        short[] result = new short[1];
        world.Allreduce(values, 1, result, 0, 1, type, MPI.SUM);
        return Short.toUnsignedInt(result[0]);
    }

    @Test
    void halvesAreSummedToTheNearestEven() {
        assertEquals(0x6800, sum(MPI.FLOAT16, 0x6800, 0x3c00), "2048 + 1 is 2048");
        assertEquals(0x6802, sum(MPI.FLOAT16, 0x6801, 0x3c00), "2050 + 1 is 2052");
    }

    @Test
    void bfloatsAreSummedToTheNearestEven() {
        assertEquals(0x4380, sum(MPI.BFLOAT16, 0x4380, 0x3f80), "256 + 1 is 256");
        assertEquals(0x4382, sum(MPI.BFLOAT16, 0x4381, 0x3f80), "258 + 1 is 260");
    }
}
