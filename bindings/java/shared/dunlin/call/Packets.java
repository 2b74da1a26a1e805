package dunlin.call;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The packets in which one client or server sends values. The library sends large values from the packet, if
 * that is lent to it. Only a few are at a time, so a sender that runs ahead holds no more memory than the
 * library allows for its own copies.
 */
final class Packets {
    private static final int MOST_LENT = 2;

    /** Those that MPI may still read, after a stop that was given up. */
    private static final Queue<Packet> ABANDONED = new ConcurrentLinkedQueue<>();

    private final Packet[] packets = new Packet[MOST_LENT + 1];

    /** One that the library does not read. The last is never lent. */
    Packet next() {
        int first = 0;
        while (packets[first] != null && packets[first].isLent()) {
            first++;
        }
        if (packets[first] == null) {
            packets[first] = new Packet();
        }
        return packets[first].beginValues(first < MOST_LENT);
    }

    /** After the stop. */
    void close() {
        for (int i = 0; i < packets.length; i++) {
            if (packets[i] != null && packets[i].isLent()) {
                ABANDONED.add(packets[i]);
            }
            packets[i] = null;
        }
    }
}
