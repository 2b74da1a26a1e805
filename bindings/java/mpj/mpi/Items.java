package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Blocks;
import dunlin.internal.Data;
import dunlin.internal.Element;
import dunlin.internal.Errors;
import dunlin.internal.Inbox;
import dunlin.internal.Messages;
import dunlin.internal.Region;
import dunlin.internal.Type;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * A buffer argument of this API.
 *
 * @param buffer an array
 * @param offset the index of the origin
 * @param count the number of items
 * @param base what the array must hold
 * @param type the layout of an item
 */
record Items(Object buffer, int offset, int count, Datatype.Base base, Type type) {
    /** The datatype may be null where the argument does not matter. */
    Items(Object buffer, int offset, int count, Datatype datatype) {
        this(buffer instanceof mpjbuf.Buffer packed ? packed.array() : buffer, offset, count,
             datatype == null ? Datatype.Base.NONE : datatype.base,
             datatype == null ? Type.NULL : datatype.type);
    }

    boolean areObjects() {
        return base.objects();
    }

    /** The items as MPI takes primitives. */
    Data data() {
        boolean fits = !base.objects() && (base.element() == null || base.element() == Element.of(buffer));
        if (!fits && buffer != null && count != 0) {
            throw mismatch();
        }
        return new Data(buffer, offset, count, type);
    }

    Blocks blocks(int[] counts, int[] displacements) {
        return new Blocks(withCount(1).data(), counts, displacements);
    }

    /** The message for a send. Objects are serialized now. */
    Data outgoing() {
        return areObjects() ? Data.of(Serial.withCountInLength(objects())) : data();
    }

    /** The buffer for a receive. */
    Data incoming() {
        if (!areObjects()) {
            return data();
        }
        int[] places = places();
        return Inbox.of(message -> store(message.length == 0 ? new Object[0] : Serial.read(message), places));
    }

    Items withCount(int items) {
        return new Items(buffer, offset, items, base, type);
    }

    /** Other items of the same array, from this many extents further on. */
    Items block(long displacement, int items) {
        long origin = offset + displacement * (type.bounds.extent() / base.unit());
        return new Items(buffer, Errors.toInt(origin), items, base, type);
    }

    /** The objects of the items, in the order of the datatype. */
    Object[] objects() {
        int[] places = places();
        Object[] objects = new Object[places.length];
        for (int i = 0; i < places.length; i++) {
            objects[i] = ((Object[]) buffer)[places[i]];
        }
        return objects;
    }

    void store(Object[] objects) {
        store(objects, places());
    }

    private void store(Object[] objects, int[] places) {
        if (objects.length > places.length) {
            throw Errors.of(MPI_ERR_TRUNCATE,
                            objects.length + " objects have arrived, but there is room for " + places.length);
        }
        try {
            for (int i = 0; i < objects.length; i++) {
                ((Object[]) buffer)[places[i]] = objects[i];
            }
        } catch (ArrayStoreException cause) {
            throw Errors.of(MPI_ERR_TYPE,
                            "a received object does not fit a " + buffer.getClass().getSimpleName(), cause);
        }
    }

    /** The same items, with these objects, in a new array of the same class. */
    Items copyWith(Object[] objects) {
        int[] places = places();
        int first = Math.min(offset, Arrays.stream(places).min().orElse(offset));
        int last = Arrays.stream(places).max().orElse(offset);
        Class<?> component = buffer == null ? Object.class : buffer.getClass().getComponentType();
        Items copy = new Items(Array.newInstance(component, Math.max(last, offset) - first + 1),
                               offset - first, count, base, type);
        copy.store(objects);
        return copy;
    }

    /** The indices of the objects. MPI finds them, by packing an array in which each int is its own index. */
    private int[] places() {
        if (!areObjects() || (buffer != null && !(buffer instanceof Object[]))) {
            throw mismatch();
        }
        int length = buffer == null ? 0 : ((Object[]) buffer).length;
        if (type.dense && type != Type.NULL && count >= 0 && offset >= 0
            && count * (type.size / Integer.BYTES) <= length - offset) {
            return range(offset, count * (int) (type.size / Integer.BYTES));
        }
        Data indices = new Data(range(0, length), offset, count, type);
        Region.check(indices, false);
        byte[] packed = new byte[Messages.packedSize(count, type, MPI_COMM_SELF)];
        int[] places = new int[Errors.toInt(count * (type.size / Integer.BYTES))];
        Messages.pack(indices, packed, 0, MPI_COMM_SELF);
        Messages.unpack(packed, 0, new Data(places, 0, places.length, Type.INT), MPI_COMM_SELF);
        return places;
    }

    private static int[] range(int first, int length) {
        int[] range = new int[length];
        Arrays.setAll(range, i -> first + i);
        return range;
    }

    private MPIException mismatch() {
        String wanted = base.objects() ? "objects" : base.element() + " values";
        String found = buffer == null ? "null" : "a " + buffer.getClass().getSimpleName();
        return Errors.of(MPI_ERR_TYPE, "the datatype describes " + wanted + ", but the buffer is " + found);
    }
}
