package dunlin.internal;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;

/** Holds the frame of an active operation, and learns when the user has dropped it without a wait. */
final class Watch extends WeakReference<Pending> {
    private static final ReferenceQueue<Pending> DROPPED = new ReferenceQueue<>();

    /** The heads of the rings that hold all watches, and their locks. Threads seldom share one. */
    private static final Watch[] RINGS = new Watch[16];

    static {
        for (int i = 0; i < RINGS.length; i++) {
            RINGS[i] = new Watch();
        }
    }

    private final Frame frame;
    private final Watch ring;
    private Watch next;
    private Watch previous;

    private Watch() {
        super(null);
        frame = null;
        ring = next = previous = this;
    }

    Watch(Pending pending, Frame frame) {
        super(pending, DROPPED);
        this.frame = frame;
        ring = RINGS[Thread.currentThread().hashCode() & (RINGS.length - 1)];
        synchronized (ring) {
            previous = ring;
            next = ring.next;
            ring.next = next.previous = this;
        }
    }

    /** Returns false if it had ended before. */
    boolean end() {
        synchronized (ring) {
            if (next == null) {
                return false;
            }
            previous.next = next;
            next.previous = previous;
            next = previous = null;
            return true;
        }
    }

    /** Ends the watch of an operation that was dropped, and returns its frame. Null if there is none. */
    static Frame takeDropped() {
        for (Watch dropped = (Watch) DROPPED.poll(); dropped != null; dropped = (Watch) DROPPED.poll()) {
            if (dropped.end()) {
                return dropped.frame;
            }
        }
        return null;
    }

    static void forEachFrame(Consumer<Frame> action) {
        for (Watch ring : RINGS) {
            synchronized (ring) {
                for (Watch each = ring.next; each != ring; each = each.next) {
                    action.accept(each.frame);
                }
            }
        }
    }
}
