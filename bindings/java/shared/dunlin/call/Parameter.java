package dunlin.call;

import dunlin.call.Native.Form;
import dunlin.call.Native.Kind;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Map;

/** One argument or result of a method: its declaration, and how its sender writes it. */
final class Parameter {
    private static final Map<Type, Kind> KINDS =
        Map.of(IGather.class, Kind.GATHER, IReduce.class, Kind.REDUCE, IScan.class, Kind.SCAN, IScatter.class,
               Kind.ANY, DistributedArray.class, Kind.ARRAY);

    /** A plain T, which a sender passes as one value for all. It says nothing that a receiver could go by. */
    final boolean isBare;
    final boolean isReused;
    final Codec codec;
    private final Kind kind;

    Parameter(Type type, boolean isReused) {
        isBare = !isReceivable(type);
        kind = isBare ? Kind.ANY : KINDS.get(((ParameterizedType) type).getRawType());
        Type item = isBare ? type : ((ParameterizedType) type).getActualTypeArguments()[0];
        if (isArray() && Buffers.of(item) == null && !holdsFixedElements(item)) {
            throw new IllegalArgumentException(
                "a DistributedArray holds an array of primitives, such as double[], a Buffer, "
                + "or an array of records without strings or lists that are not Serializable");
        }
        codec = Codec.of(item);
        this.isReused = isReused;
    }

    private static boolean holdsFixedElements(Type type) {
        return type instanceof Class && Shapes.crosses(type) && Shapes.of(type) instanceof ListShape list
            && list.item.isFixed;
    }

    static boolean isReceivable(Type type) {
        return type instanceof ParameterizedType generic && KINDS.containsKey(generic.getRawType());
    }

    boolean isArray() {
        return kind == Kind.ARRAY;
    }

    /** The receiver is null on the side that sends. */
    void declare(Packet packet, Receiver receiver) {
        packet.add(kind.ordinal() + 1).add(codec.datatype()).add(codec.count());
        packet.addText(codec.encoding()).addText(codec.schema());
        packet.add(receiver == null ? 0 : receiver.number);
        packet.add(receiver != null && codec.maker() != null ? 1 : 0);
        packet.add(receiver != null && receiver.chooser != null ? 1 : 0);
    }

    /**
     * Adds the data, the counts and the steps, and then form, count, first, total, part, the address of a
     * buffer that stands for the data, and an offset into either. A value that cannot be written becomes a
     * failure of the call, so that the other ranks hear of it.
     */
    void write(Packet packet, Object value) {
        int start = packet.size();
        try {
            if (isArray()) {
                writeArray(packet, (DistributedArray<?>) value);
            } else {
                writeValues(packet, isBare ? Values.one(value) : value);
            }
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
            packet.truncate(start).addText(failure.toString());
            end(packet, null, Form.FAILED, 0, null);
        }
    }

    private void writeArray(Packet packet, DistributedArray<?> array) {
        array.requireElements();
        long count = writeOne(packet, array.block());
        packet.addLongs(null).addLongs(array.steps);
        if (array.isRange()) {
            packet.add(Form.BLOCK.ordinal()).add(count).add(array.first()).add(array.total()).add(0);
        } else {
            packet.add(Form.PART.ordinal()).add(-1).add(0).add(0).add(array.part().handle);
        }
        packet.add(addressOf(array.block())).add((long) array.offset * codec.elementSize());
    }

    private void writeValues(Packet packet, Object value) {
        if (!(value instanceof Values.Outgoing<?> outgoing)) {
            throw new IllegalArgumentException("a value to send must come from Values.one or Values.each");
        }
        if (!outgoing.scatters) {
            Object one = outgoing.all.get(0);
            end(packet, null, Form.ONE, writeOne(packet, one), one);
            return;
        }
        long[] counts = new long[outgoing.all.size()];
        int start = packet.beginBytes();
        for (int i = 0; i < counts.length; i++) {
            counts[i] = codec.write(packet, outgoing.all.get(i));
        }
        end(packet.endBytes(start), counts, Form.EACH, counts.length, null);
    }

    /** Gives the number of elements. A buffer's stay where they are. */
    private long writeOne(Packet packet, Object value) {
        int start = packet.beginBytes();
        long count =
            value != null && codec.buffers() != null ? Buffers.lengthOf(value) : codec.write(packet, value);
        packet.endBytes(start);
        return count;
    }

    private long addressOf(Object value) {
        return value != null && codec.buffers() != null ? codec.buffers().addressOf(value) : 0;
    }

    private void end(Packet packet, long[] counts, Form form, long count, Object one) {
        packet.addLongs(counts).addLongs(null).add(form.ordinal()).add(count).add(0).add(0).add(0);
        packet.add(addressOf(one)).add(0);
    }
}
