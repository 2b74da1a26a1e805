import static org.junit.jupiter.api.Assertions.*;

import java.nio.ByteBuffer;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.DoubleComplex;
import mpi.DoubleInt;
import mpi.MPI;
import mpi.MPIException;
import mpi.Struct;
import org.junit.jupiter.api.Test;

class DatatypesTest extends World {
    private static final class Particle extends Struct {
        private final int kind = addShort();
        private final int place = setOffset(8).addDouble(2);

        @Override
        protected View newData() {
            return new View();
        }

        final class View extends Struct.Data {
            void set(int newKind, double y) {
                putShort(kind, (short) newKind);
                putDouble(place, 1, y);
            }

            String describe() {
                return getShort(kind) + " at " + getDouble(place, 1);
            }
        }
    }

    @Test
    void measuresCountElementsAndHVectorTakesBytes() throws MPIException {
        Datatype type = Datatype.createHVector(3, 2, 40, MPI.DOUBLE);
        assertEquals(List.of(0, 12, 6), List.of(type.getLb(), type.getExtent(), type.getSize()));
        Datatype resized = Datatype.createResized(type, -8, 16);
        assertEquals(
            List.of(-1, 2, 0, 12),
            List.of(resized.getLb(), resized.getExtent(), resized.getTrueLb(), resized.getTrueExtent()));
        type.free();
        resized.free();
        assertTrue(type.isNull());
    }

    @Test
    void aColumnIsReceivedWithoutTouchingItsGaps() throws MPIException {
        Datatype column = Datatype.createVector(3, 1, 2, MPI.INT);
        int[] matrix = {-1, -2, -3, -4, -5, -6};
        world.sendRecv(new int[] {7, 8}, 2, MPI.INT, next, 0, MPI.slice(matrix, 1), 1, column, previous, 0);
        assertArrayEquals(new int[] {-1, 7, -3, 8, -5, -6}, matrix);
        column.free();
    }

    @Test
    void aDatatypeMayReachBackFromASliceButNotBeforeItsParent() throws MPIException {
        Datatype backwards = Datatype.createVector(2, 1, -2, MPI.INT);
        int[] received = new int[3];
        world.sendRecv(MPI.slice(MPI.slice(direct(1, 2, 3), 1), 1), 1, backwards, next, 0,
                       MPI.slice(received, 2), 1, backwards, previous, 0);
        assertArrayEquals(new int[] {1, 0, 3}, received);
        Checks.assertError(MPI.ERR_BUFFER,
                           () -> world.send(MPI.slice(direct(1, 2, 3), 1), 1, backwards, next, 0));
        Checks.assertError(MPI.ERR_BUFFER, () -> world.send(MPI.slice(received, 1), 1, backwards, next, 0));
        backwards.free();
    }

    @Test
    void structuresTravelInBuffersAndArrays() throws MPIException {
        Particle particle = new Particle();
        assertEquals(24, particle.getExtent());
        ByteBuffer out = MPI.newByteBuffer(48);
        particle.<Particle.View>getData(out, 1).set(rank, 2.5);
        byte[] in = new byte[48];
        world.sendRecv(out, 2, particle.getType(), next, 0, in, 2, particle.getType(), previous, 0);
        assertEquals(previous + " at 2.5", particle.<Particle.View>getData(in, 1).describe());
    }

    @Test
    void packedItemsUnpack() throws MPIException {
        Datatype reversed = Datatype.createIndexed(new int[] {1, 1}, new int[] {1, 0}, MPI.INT);
        byte[] packed = new byte[world.packSize(1, reversed) + world.packSize(1, MPI.DOUBLE)];
        int middle = world.pack(new int[] {1, 2}, 1, reversed, packed, 0);
        assertEquals(packed.length, world.pack(new double[] {.5}, 1, MPI.DOUBLE, packed, middle));
        int[] ints = new int[2];
        double[] doubles = new double[1];
        world.unpack(packed, world.unpack(packed, 0, ints, 2, MPI.INT), doubles, 1, MPI.DOUBLE);
        assertArrayEquals(new int[] {2, 1}, ints);
        assertEquals(.5, doubles[0]);
        Checks.assertError(MPI.ERR_TRUNCATE, () -> world.pack(ints, 2, MPI.INT, packed, packed.length - 4));
        reversed.free();
    }

    @Test
    void pairsFindTheMaximumAndItsPlace() throws MPIException {
        byte[] pairs = new byte[2 * MPI.doubleInt.getExtent()];
        DoubleInt.Data second = MPI.doubleInt.getData(pairs, 1);
        second.putValue(rank == 1 ? 9 : 1);
        second.putIndex(rank);
        world.allReduce(pairs, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
        assertEquals(List.of(9.0, 1), List.of(second.getValue(), second.getIndex()));
        assertEquals(MPI.SHORT_INT.getExtent(), MPI.shortInt.getExtent());
    }

    @Test
    void complexNumbersMultiply() throws MPIException {
        double[] product = {0, 2};
        Comm.reduceLocal(new double[] {0, 3}, product, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
        assertEquals(-6, DoubleComplex.get(product).getReal());
    }
}
