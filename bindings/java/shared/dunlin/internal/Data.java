package dunlin.internal;

/**
 * A buffer argument as the user gave it, not yet checked.
 *
 * @param buffer an array of primitives, a {@link java.nio.Buffer} or an {@link Inbox}
 * @param offset the element of the buffer that is the origin
 * @param displacement the bytes from the origin to the first item
 * @param count the number of items
 * @param type their datatype
 */
public record Data(Object buffer, int offset, long displacement, long count, Type type) {
    /** What stands for an argument that does not matter on this rank. */
    public static final Data NONE = new Data(null, 0, 0, Type.BYTE);
    public static final Data IN_PLACE = new Data(null, 0, 0, Type.BYTE);

    public Data(Object buffer, int offset, int count, Type type) {
        this(buffer, offset, 0, count, type);
    }

    public static Data of(byte[] bytes) {
        return new Data(bytes, 0, bytes.length, Type.BYTE);
    }

    /** The count as the user gave it, which only {@link #times} and {@link #withCount} take beyond an int. */
    public int items() {
        return (int) count;
    }

    public long handle() {
        return type.handle;
    }

    /** The buffer as it is when it holds a block for each of several ranks. */
    public Data times(int blocks) {
        return this == IN_PLACE ? this : withCount(count * blocks);
    }

    public Data withCount(long items) {
        return new Data(buffer, offset, displacement, items, type);
    }

    long bytes() {
        return Type.scale(count, type.size);
    }

    boolean isEmpty() {
        return count == 0 || type.size == 0;
    }

    /** The first byte that the items cover, from the origin. */
    long start() {
        return displacement + type.start(count);
    }

    long end() {
        return displacement + type.end(count);
    }
}
