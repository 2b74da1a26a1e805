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
 * {@link #deliver}, back; so the collector may move it while MPI waits.
 */
public final class Frame implements AutoCloseable {
    private static final int ALIGNMENT = 16;
    private static final int CELL_BYTES = 64;
    private static final int SCRATCH_BYTES = 512;
    private static final int MOST_SPARE = 256;

    /**
     * A thread's first frame serves most calls, and taking it stores no reference for the collector to
     * track.
     */
    private static final ThreadLocal<Frame> FIRST = ThreadLocal.withInitial(() -> new Frame(null));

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

    private final ByteBuffer scratch = ByteBuffer.allocateDirect(SCRATCH_BYTES + ALIGNMENT)
                                           .alignedSlice(ALIGNMENT)
                                           .order(ByteOrder.nativeOrder());
    private final long base = Memory.addressOf(scratch);

    /** The address for a call's result, of up to 8 bytes. */
    public final long result = base;
    /** The address for its second result. */
    public final long second = base + 8;
    /** The address for its status. */
    public final long status = base + 32;

    private final ArrayList<Object> kept = new ArrayList<>();
    private final ArrayList<Delivery> deliveries = new ArrayList<>();
    private final ArrayList<Runnable> cleanups = new ArrayList<>();
    private final Thread owner = Thread.currentThread();
    private final boolean isFirst;
    private final ArrayDeque<Frame> spare;
    private boolean taken;
    private int used;
    private boolean nonblocking;

    private Frame(Frame first) {
        isFirst = first == null;
        spare = first == null ? new ArrayDeque<>() : first.spare;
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
        if (bytes <= SCRATCH_BYTES - used) {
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
        return place(whole(array), Access.READ);
    }

    /** The same for an array that MPI changes. */
    public long inOut(Object array) throws MPIException {
        return place(whole(array), Access.UPDATE);
    }

    private static Data whole(Object array) throws MPIException {
        Errors.requireLength("arguments", array, 0);
        return new Data(array, 0, 0, (long) Array.getLength(array) * Element.of(array).size, Type.BYTE);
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
            return keep((Buffer) data.buffer()) + region.origin;
        }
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
            return keep((Buffer) pieces[0].buffer()) + region.origin;
        }
        long address = stage(start, end);
        for (Data piece : pieces) {
            if (!piece.isEmpty()) {
                mirror(region, piece, address, access);
            }
        }
        return address;
    }

    /** Keeps a direct buffer alive as long as the frame, and returns its address. */
    public long keep(Buffer direct) {
        kept.add(direct);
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
            && (data.end() & (size - 1)) == 0 && address >= base && address < base + SCRATCH_BYTES;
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
        kept.clear();
        deliveries.clear();
        cleanups.clear();
        taken = false;
        if (!isFirst && Thread.currentThread() == owner && spare.size() < MOST_SPARE) {
            spare.addLast(this);
        }
    }
}
