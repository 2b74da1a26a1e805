package dunlin.call;

import dunlin.call.Native.Form;
import dunlin.call.Native.Kind;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One argument or result of a method. */
final class Parameter {
    private static final Map<Type, Kind> KINDS =
        Map.of(IGather.class, Kind.GATHER, IReduce.class, Kind.REDUCE, IScan.class, Kind.SCAN, IScatter.class,
               Kind.ANY, DistributedArray.class, Kind.ARRAY);

    /** A plain T, which a sender passes as one value for all. It says nothing that a receiver could go by. */
    final boolean isBare;
    private final Kind kind;
    private final Codec codec;

    Parameter(Type type) {
        isBare = !isReceivable(type);
        kind = isBare ? Kind.ANY : KINDS.get(((ParameterizedType) type).getRawType());
        Type item = isBare ? type : ((ParameterizedType) type).getActualTypeArguments()[0];
        if (kind == Kind.ARRAY && !Codec.isPrimitiveArray(item)) {
            throw new IllegalArgumentException(
                "a DistributedArray holds a primitive array, such as double[]");
        }
        codec = Codec.of(item);
    }

    static boolean isReceivable(Type type) {
        return type instanceof ParameterizedType generic && KINDS.containsKey(generic.getRawType());
    }

    void declare(Packet packet) {
        packet.add(kind.ordinal() + 1, codec.datatype, codec.count).addText(codec.encoding);
    }

    /**
     * Adds the data, then the counts, then form, count, first and total. A value that cannot be written
     * becomes a failure of the call, so that the other ranks hear of it.
     */
    void write(Packet packet, Object value) {
        int start = packet.size();
        try {
            if (kind == Kind.ARRAY) {
                writeBlock(packet, (DistributedArray<?>) value);
            } else {
                writeValues(packet, isBare ? Values.one(value) : value);
            }
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
            packet.truncate(start).addText(failure.toString()).add(0, Form.FAILED.ordinal(), 0, 0, 0);
        }
    }

    private void writeBlock(Packet packet, DistributedArray<?> array) {
        packet.addBytes(() -> codec.write(packet, array.block()));
        packet.add(0, Form.BLOCK.ordinal(), Array.getLength(array.block()), array.first(), array.total());
    }

    private void writeValues(Packet packet, Object value) {
        if (!(value instanceof Values.Outgoing<?> outgoing)) {
            throw new IllegalArgumentException("a value to send must come from Values.one or Values.each");
        }
        long[] counts = new long[outgoing.all.size()];
        packet.addBytes(() -> {
            for (int i = 0; i < counts.length; i++) {
                counts[i] = codec.write(packet, outgoing.all.get(i));
            }
        });
        packet.addBytes(() -> packet.add(counts));
        if (outgoing.scatters) {
            packet.add(Form.EACH.ordinal(), counts.length, 0, 0);
        } else {
            packet.add(Form.ONE.ordinal(), counts[0], 0, 0);
        }
    }

    Object read(Native.Received received, int receiver) {
        if (kind == Kind.ARRAY) {
            return new DistributedArray<>(codec.read(received.data(), received.count()), received.first(),
                                          received.total());
        }
        List<Object> values = new ArrayList<>();
        long address = received.data();
        for (int i = 0; i < received.values(); i++) {
            long length = codec.count == Native.VARYING ? received.countOf(i) : codec.count;
            values.add(codec.read(address, length));
            address += length * codec.element.size;
        }
        return new Values.Incoming<>(values, receiver);
    }
}
