package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import mpi.MPIException;

/**
 * The native side of one MPI call's arguments. It lasts until the operation is complete.
 *
 * <p>A direct buffer is used where it lies, and kept alive. An array is copied to native memory and, by
 * {@link #deliver}, back; so the collector may move it while MPI waits. Only {@link #pinArrays} changes that.
 */
public final class Frame implements AutoCloseable {
    private static final int ALIGNMENT = 16;
    private static final int CELL_BYTES = 64;
    private static final int SPARE_SCRATCH_BYTES = 512;
    /** The copies of a blocking call need no allocation up to this size. */
    private static final int FIRST_SCRATCH_BYTES = 16 << 10;
    private static final int MOST_SPARE = 256;

    /**
     * A thread's first frame serves most calls, and taking it stores no reference for the collector to
     * track.
     */
    private static final ThreadLocal<Frame> FIRST = ThreadLocal.withInitial(() -> {
        Callers.arrive();
        return new Frame(null);
    });

    /** What MPI does with a buffer. */
    public enum Access {
        READ,
        /** It writes every item. */
        WRITE,
        /** It writes as many bytes as the status tells. */
        RECEIVE,
        /** It reads the items, or may leave some as they are. */
        UPDATE
    }

    /** Work that follows the successful end of the operation. */
    public interface Delivery {
        void run() throws MPIException;
    }

    private final ByteBuffer scratch;
    private final long base;

    /** The address for a call's result, of up to 8 bytes. */
    public final long result;
    /** The address for its second result. */
    public final long second;
    /** The address for its status. */
    public final long status;

    private final ArrayList<Object> kept = new ArrayList<>();
    private final ArrayList<Delivery> deliveries = new ArrayList<>();
    private final ArrayList<Runnable> cleanups = new ArrayList<>();
    private final Thread owner = Thread.currentThread();
    private final boolean isFirst;
    private final ArrayDeque<Frame> spare;
    private boolean taken;
    private int used;
    private boolean nonblocking;
    /** Null while arrays are copied. */
    private Pins pins;

    private Frame(Frame first) {
        isFirst = first == null;
        spare = first == null ? new ArrayDeque<>() : first.spare;
        scratch = ByteBuffer.allocateDirect((isFirst ? FIRST_SCRATCH_BYTES : SPARE_SCRATCH_BYTES) + ALIGNMENT)
                      .alignedSlice(ALIGNMENT)
                      .order(ByteOrder.nativeOrder());
        base = Memory.addressOf(scratch);
        result = base;
        second = base + 8;
        status = base + 32;
    }

    public static Frame open() {
        Frame frame = FIRST.get();
        return frame.taken ? openSpare() : reset(frame);
    }

    /** For a frame that outlasts its call, and that another thread may close. */
    static Frame openSpare() {
        Frame first = FIRST.get();
        Frame frame = first.spare.pollLast();
        return reset(frame == null ? new Frame(first) : frame);
    }

    private static Frame reset(Frame frame) {
        frame.taken = true;
        frame.used = CELL_BYTES;
        frame.nonblocking = false;
        return frame;
    }

    /** The address for the request of a nonblocking call, or 0 to ask {@link Abi} for the blocking one. */
    public long request() {
        return nonblocking ? base + 16 : 0;
    }

    void makeNonblocking() {
        nonblocking = true;
    }

    /** Has {@link #place} give offsets into the arrays of {@link #pins}, for a call of that many bytes. */
    void pinArrays(long bytes) {
        pins = new Pins(bytes);
    }

    /** Goes back to copies, and forgets the arguments that have been placed. */
    void copyArrays() {
        pins = null;
        deliveries.clear();
    }

    /** The arrays that have been placed without a copy, or null. */
    Pins pins() {
        return pins == null || pins.isEmpty() ? null : pins;
    }

    /** {@link #result}, for a call that also reads the handle or the position there. */
    public long result(long value) {
        scratch.putLong(0, value);
        return result;
    }

    public int intAt(long cell) {
        return scratch.getInt((int) (cell - base));
    }

    public long longAt(long cell) {
        return scratch.getLong((int) (cell - base));
    }

    Envelope envelope() {
        return new Envelope(scratch, (int) (status - base));
    }

    /** {@link #status}, for a call that reads it. */
    public long status(Envelope envelope) {
        envelope.store(scratch, (int) (status - base));
        return status;
    }

    long receivedBytes() throws MPIException {
        Errors.check(MPI_Get_count_c(status, MPI_BYTE, second));
        return longAt(second);
    }

    /** Native memory that lasts as long as the frame. */
    public long allocate(long bytes) throws MPIException {
        if (bytes <= scratch.capacity() - used) {
            long address = base + used;
            used += (int) (bytes + ALIGNMENT - 1) & -ALIGNMENT;
            return address;
        }
        Pool.Block block = Pool.take(bytes);
        onClose(() -> Pool.give(block));
        return block.address();
    }

    /** The address of a copy of a whole array of primitives. */
    public long in(Object array) throws MPIException {
        return copyWhole(array, Access.READ);
    }

    /** The same for an array that MPI changes. */
    public long inOut(Object array) throws MPIException {
        return copyWhole(array, Access.UPDATE);
    }

    private long copyWhole(Object array, Access access) throws MPIException {
        Errors.requireLength("arguments", array, 0);
        Data data = new Data(array, 0, 0, (long) Array.getLength(array) * Element.of(array).size, Type.BYTE);
        return data.isEmpty() ? allocate(1) : copy(new Region(data, access != Access.READ), data, access);
    }

    /** The address of a C string in UTF-8, or 0 for null. */
    public long text(String text) throws MPIException {
        if (text != null && text.indexOf('\0') >= 0) {
            throw Errors.of(MPI_ERR_ARG, "a string for MPI cannot hold the character U+0000");
        }
        return text == null ? 0 : in(text.concat("\0").getBytes(StandardCharsets.UTF_8));
    }

    /** The address of C strings, with a null pointer after the last. A null array has none. */
    public long texts(String[] texts) throws MPIException {
        long[] addresses = new long[texts == null ? 1 : texts.length + 1];
        for (int i = 0; i < addresses.length - 1; i++) {
            addresses[i] = text(texts[i]);
        }
        return in(addresses);
    }

    /** Checks a buffer argument, and returns the address that stands for its origin. */
    public long place(Data data, Access access) throws MPIException {
        if (data == Data.IN_PLACE) {
            return MPI_IN_PLACE;
        }
        if (Region.coversNothing(data)) {
            return allocate(1);
        }
        if (data.buffer() instanceof Inbox inbox) {
            return inbox.reserve(this);
        }
        Region region = new Region(data, access != Access.READ);
        region.require(data);
        if (region.array == null) {
            return lend((Buffer) data.buffer()) + region.origin;
        }
        return pin(region, data.start(), data.end(), access) ? region.origin : copy(region, data, access);
    }

    private boolean pin(Region region, long start, long end, Access access) {
        return pins != null && pins.take(region.array, region.origin + start, region.origin + end, access);
    }

    private long copy(Region region, Data data, Access access) throws MPIException {
        long address = stage(data.start(), data.end());
        mirror(region, data, address, access);
        return address;
    }

    /** The same for several pieces of one buffer. What lies between them is left alone. */
    long place(Data[] pieces, Access access) throws MPIException {
        Region region = null;
        long start = Long.MAX_VALUE;
        long end = Long.MIN_VALUE;
        for (Data piece : pieces) {
            if (!Region.coversNothing(piece)) {
                region = region == null ? new Region(piece, access != Access.READ) : region;
                region.require(piece);
                start = Math.min(start, piece.start());
                end = Math.max(end, piece.end());
            }
        }
        if (region == null) {
            return allocate(1);
        }
        if (region.array == null) {
            return lend((Buffer) pieces[0].buffer()) + region.origin;
        }
        if (pin(region, start, end, access)) {
            return region.origin;
        }
        long address = stage(start, end);
        for (Data piece : pieces) {
            if (!piece.isEmpty()) {
                mirror(region, piece, address, access);
            }
        }
        return address;
    }

    /** Keeps a buffer alive as long as the frame. */
    public void keep(Object buffer) {
        kept.add(buffer);
    }

    private long lend(Buffer direct) {
        keep(direct);
        return Memory.addressOf(direct);
    }

    /** Room for the bytes from {@code start} to {@code end} of an aligned origin, which is returned. */
    private long stage(long start, long end) throws MPIException {
        long alignedStart = start & -ALIGNMENT;
        return allocate(end - alignedStart) - alignedStart;
    }

    private void mirror(Region region, Data data, long address, Access access) throws MPIException {
        if (isFew(region, data, address)) {
            mirrorFew(region, data, address, access);
            return;
        }
        boolean dense = data.type().dense;
        if (access == Access.RECEIVE && dense) {
            long room = data.count() * data.type().size;
            onDelivery(()
                           -> Memory.copy(region.array, region.origin, address,
                                          Math.min(room, receivedBytes()), true));
            return;
        }
        if (access != Access.WRITE) {
            region.copy(data, address, false);
        }
        if (access != Access.READ) {
            onDelivery(() -> region.copy(data, address, true));
            if (!dense) {
                data.type().retain();
                onClose(data.type()::release);
            }
        }
    }

    private boolean isFew(Region region, Data data, long address) {
        int size = region.element.size;
        return data.type().dense && data.displacement() == 0 && data.end() <= Element.FEW * size
            && (data.end() & (size - 1)) == 0 && address >= base && address < base + scratch.capacity();
    }

    /** The elements always go both ways, which is cheaper than asking how many have arrived. */
    private void mirrorFew(Region region, Data data, long address, Access access) {
        copyFew(region, data, address, false);
        if (access != Access.READ) {
            onDelivery(() -> copyFew(region, data, address, true));
        }
    }

    void copyFew(Region region, Data data, long address, boolean toArray) {
        int shift = Integer.numberOfTrailingZeros(region.element.size);
        region.element.copy(region.array, (int) (region.origin >> shift), scratch, (int) (address - base),
                            (int) data.end() >> shift, toArray);
    }

    /**
     * As {@link #place} for a direct buffer or a few elements, and otherwise 0. It leaves the frame nothing
     * to do: the caller keeps the buffer alive, and copies received elements back.
     */
    long placeLightly(Region region, Data data) {
        if (region.array == null) {
            return Memory.addressOf((Buffer) data.buffer()) + region.origin;
        }
        long address = base + CELL_BYTES;
        if (data.start() != 0 || !isFew(region, data, address)) {
            return 0;
        }
        copyFew(region, data, address, false);
        return address;
    }

    public void onDelivery(Delivery delivery) {
        deliveries.add(delivery);
    }

    public void onClose(Runnable cleanup) {
        cleanups.add(cleanup);
    }

    /** Hands the operation's results to the user's arrays, once. */
    public void deliver() throws MPIException {
        for (int i = 0; i < deliveries.size(); i++) {
            deliveries.get(i).run();
        }
        deliveries.clear();
    }

    @Override
    public void close() {
        for (int i = 0; i < cleanups.size(); i++) {
            cleanups.get(i).run();
        }
        pins = null;
        kept.clear();
        deliveries.clear();
        cleanups.clear();
        taken = false;
        if (!isFirst && Thread.currentThread() == owner && spare.size() < MOST_SPARE) {
            spare.addLast(this);
        }
    }
}
