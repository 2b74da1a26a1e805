package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Errors;
import dunlin.internal.Inbox;
import dunlin.internal.Serializer;
import java.io.IOException;
import java.util.Arrays;

/** Messages of objects. {@link Serializer} makes their bytes. */
final class Serial {
    private static final int WIDTH_BITS = 5;

    private Serial() {}

    static byte[] write(Object[] objects) {
        try {
            return Serializer.write(objects);
        } catch (IOException cause) {
            throw Errors.of(MPI_ERR_TYPE, "cannot serialize an object", cause);
        }
    }

    static Object[] read(byte[] message) {
        try {
            return Serializer.read(message);
        } catch (IOException | ClassNotFoundException cause) {
            throw Errors.of(MPI_ERR_TYPE, "cannot deserialize an object", cause);
        }
    }

    /**
     * A probe sees only a message's length, yet Get_count must give the number of objects. So zeroes follow
     * the stream until the lowest 5 bits of the length are the width of that number, and the next bits the
     * number. That adds less than 64 bytes for each object.
     */
    static byte[] withCountInLength(Object[] objects) {
        byte[] stream = write(objects);
        int width = Integer.SIZE - Integer.numberOfLeadingZeros(objects.length);
        long code = (long) objects.length << WIDTH_BITS | width;
        long length = stream.length + Math.floorMod(code - stream.length, 1L << (width + WIDTH_BITS));
        if (length > Inbox.capacity()) {
            throw Errors.of(MPI_ERR_COUNT,
                            "the objects take " + length + " bytes, and a message holds " + Inbox.capacity());
        }
        return Arrays.copyOf(stream, (int) length);
    }

    static int countInLength(int length) {
        int width = length & ((1 << WIDTH_BITS) - 1);
        return (length >> WIDTH_BITS) & ((1 << width) - 1);
    }
}
