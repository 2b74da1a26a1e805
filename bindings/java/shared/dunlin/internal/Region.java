package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.lang.reflect.Array;
import java.nio.Buffer;
import mpi.MPIException;

/** The memory behind a buffer argument. Every access by MPI is checked against it first. */
public final class Region {
    /** Null for a direct buffer. */
    final Object array;
    final Element element;
    /** The origin, in bytes from the start of the array or of the direct buffer. */
    final long origin;
    private final int offset;
    private final int length;

    /** A buffer reaches from element 0 to its capacity, whatever its position and limit. */
    Region(Data data, boolean written) throws MPIException {
        Object buffer = data.buffer();
        element = Element.of(buffer);
        offset = data.offset();
        if (element == null) {
            String found = buffer == null ? "null" : "a " + buffer.getClass().getSimpleName();
            throw Errors.of(MPI_ERR_BUFFER,
                            "the buffer is " + found + ", not an array of primitives or a Buffer");
        }
        if (buffer instanceof Buffer view) {
            boolean direct = view.isDirect();
            if (direct ? written && view.isReadOnly() : !view.hasArray()) {
                throw Errors.of(MPI_ERR_BUFFER,
                                "the buffer is read-only, or is a view of a buffer that is not direct");
            }
            array = direct ? null : view.array();
            length = view.capacity();
            origin = ((long) offset + (direct ? 0 : view.arrayOffset())) * element.size;
        } else {
            array = buffer;
            length = Array.getLength(buffer);
            origin = (long) offset * element.size;
        }
    }

    /** Checks an argument without using it. Returns its memory, or null if it has none. */
    public static Region check(Data data, boolean written) throws MPIException {
        if (coversNothing(data) || data.buffer() instanceof Inbox) {
            return null;
        }
        Region region = new Region(data, written);
        region.require(data);
        return region;
    }

    /** The address of an argument that MPI uses after the call returns, and that must therefore be direct. */
    public static long directAddress(Data data, boolean written) throws MPIException {
        check(data, written);
        if (data.buffer() instanceof Buffer buffer && buffer.isDirect()) {
            return Memory.addressOf(buffer);
        }
        if (!data.isEmpty()) {
            throw Errors.of(MPI_ERR_BUFFER,
                            "one-sided communication needs a direct buffer, as from MPI.newIntBuffer");
        }
        return 0;
    }

    /** Checks the count and the datatype. Any buffer will do for items that cover nothing. */
    static boolean coversNothing(Data data) throws MPIException {
        if (data.type() == Type.NULL) {
            throw Errors.of(MPI_ERR_TYPE, "the datatype is null or has been freed");
        }
        if (data.count() < 0) {
            throw Errors.of(MPI_ERR_COUNT, "the count " + data.count() + " is negative");
        }
        return data.isEmpty();
    }

    void require(Data data) throws MPIException {
        long before = (long) offset * element.size;
        if (isBeforeStart(data, before + data.start())
            || before + data.end() > (long) length * element.size) {
            throw outside(data, before);
        }
    }

    /** A datatype may reach back from a slice into the memory that it was cut from. */
    private boolean isBeforeStart(Data data, long first) {
        if (first < 0 && data.buffer() instanceof Buffer slice) {
            return -first
                > (slice.isDirect() ? Memory.bytesBefore(slice) : (long) slice.arrayOffset() * element.size);
        }
        return first < 0;
    }

    private MPIException outside(Data data, long before) {
        long first = Math.floorDiv(before + data.start(), element.size);
        long last = Math.floorDiv(before + data.end() - 1, element.size);
        return Errors.of(MPI_ERR_BUFFER,
                         data.count() + " items cover elements " + first + " to " + last
                             + ", but the buffer has " + length + " elements of type " + element);
    }

    /** Copies the items between the array and native memory whose origin is at {@code address}. */
    void copy(Data data, long address, boolean toArray) throws MPIException {
        long at = data.displacement();
        if (data.type().dense) {
            Memory.copy(array, origin + at, address + at, data.count() * data.type().size, toArray);
        } else {
            Errors.check(
                Memory.copyItems(array, origin + at, address + at, data.count(), data.handle(), toArray));
        }
    }
}
