package dunlin.internal;

import static dunlin.internal.Abi.MPI_ERR_NO_MEM;

import java.util.ArrayDeque;
import mpi.MPIException;

/** Native memory for the copies of arrays. Long blocks are used again, since fresh pages fault one by one. */
final class Pool {
    private static final long SHORTEST_KEPT = 64 << 10;
    private static final long MOST_KEPT = 128 << 20;

    private static final ArrayDeque<Block> SPARE = new ArrayDeque<>();
    private static long spareBytes;

    record Block(long address, long bytes) {}

    private Pool() {}

    static Block take(long bytes) throws MPIException {
        Block spare = bytes < SHORTEST_KEPT ? null : takeSpare(bytes);
        if (spare != null) {
            return spare;
        }
        long address = Memory.allocate(bytes);
        if (address == 0) {
            throw Errors.of(MPI_ERR_NO_MEM, "there is no native memory for a copy of " + bytes + " bytes");
        }
        return new Block(address, bytes);
    }

    static void give(Block block) {
        if (block.bytes < SHORTEST_KEPT || block.bytes > MOST_KEPT) {
            Memory.free(block.address);
        } else {
            keep(block);
        }
    }

    private static synchronized Block takeSpare(long bytes) {
        for (var blocks = SPARE.iterator(); blocks.hasNext();) {
            Block block = blocks.next();
            if (block.bytes >= bytes && block.bytes / 2 <= bytes) {
                blocks.remove();
                spareBytes -= block.bytes;
                return block;
            }
        }
        return null;
    }

    private static synchronized void keep(Block block) {
        SPARE.addFirst(block);
        spareBytes += block.bytes;
        while (spareBytes > MOST_KEPT) {
            Block oldest = SPARE.removeLast();
            spareBytes -= oldest.bytes;
            Memory.free(oldest.address);
        }
    }
}
