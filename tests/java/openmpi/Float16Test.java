import static org.junit.jupiter.api.Assertions.*;

import java.nio.ShortBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import org.junit.jupiter.api.Test;

/** Rank 0 gives 1.5, rank 1 gives -2, and the others 1. */
class Float16Test extends World {
    private static final Op[] OPS = {MPI.PROD, MPI.MIN, MPI.MAX};

    private void reduces(Datatype type, int[] given, int[] expected) throws MPIException {
        short mine = (short) given[Math.min(rank, 2)];
        for (int i = 0; i < OPS.length; i++) {
            short[] array = {mine};
            world.allReduce(array, 1, type, OPS[i]);
            assertEquals((short) expected[i], array[0]);
        }
        ShortBuffer sum = MPI.newShortBuffer(1).put(0, rank < 2 ? mine : 0);
        world.iAllReduce(sum, 1, type, MPI.SUM).waitFor();
        assertEquals((short) expected[OPS.length], sum.get(0));
        Checks.assertError(MPI.ERR_OP, () -> world.allReduce(new short[1], 1, type, MPI.BOR));
    }

    @Test
    void shortsAreReducedAsHalves() throws MPIException {
        reduces(MPI.FLOAT16, new int[] {0x3e00, 0xc000, 0x3c00}, new int[] {0xc200, 0xc000, 0x3e00, 0xb800});
    }

    @Test
    void shortsAreReducedAsBfloats() throws MPIException {
        reduces(MPI.BFLOAT16, new int[] {0x3fc0, 0xc000, 0x3f80}, new int[] {0xc040, 0xc000, 0x3fc0, 0xbf00});
    }
}
