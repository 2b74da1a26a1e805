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
        if (isArray() && !holdsFixedElements(item)) {
            throw new IllegalArgumentException(
                "a DistributedArray holds an array of primitives, such as double[], "
                + "or of records without strings or lists that are not Serializable");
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
        packet.add(receiver != null && codec.primitives() != null ? 1 : 0);
        packet.add(receiver != null && receiver.chooser != null ? 1 : 0);
    }

    /**
     * Adds the data, the counts and the steps, and then form, count, first, total, part and the offset into
     * the data. A value that cannot be written becomes a failure of the call, so that the other ranks hear of
     * it.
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
            end(packet, null, Form.FAILED, 0);
        }
    }

    private void writeArray(Packet packet, DistributedArray<?> array) {
        array.requireElements();
        int start = packet.beginBytes();
        long count = codec.write(packet, array.block());
        packet.endBytes(start).addLongs(null).addLongs(array.steps);
        if (array.isRange()) {
            packet.add(Form.BLOCK.ordinal()).add(count).add(array.first()).add(array.total()).add(0).add(0);
        } else {
            packet.add(Form.PART.ordinal()).add(-1).add(0).add(0).add(array.part().handle);
            packet.add(array.part().count() == 0 ? 0 : (long) array.offset * codec.elementSize());
        }
    }

    private void writeValues(Packet packet, Object value) {
        if (!(value instanceof Values.Outgoing<?> outgoing)) {
            throw new IllegalArgumentException("a value to send must come from Values.one or Values.each");
        }
        long[] counts = new long[outgoing.all.size()];
        int start = packet.beginBytes();
        for (int i = 0; i < counts.length; i++) {
            counts[i] = codec.write(packet, outgoing.all.get(i));
        }
        packet.endBytes(start);
        if (outgoing.scatters) {
            end(packet, counts, Form.EACH, counts.length);
        } else {
            end(packet, null, Form.ONE, counts[0]);
        }
    }

    private static void end(Packet packet, long[] counts, Form form, long count) {
        packet.addLongs(counts).addLongs(null).add(form.ordinal()).add(count).add(0).add(0).add(0).add(0);
    }
}
