package mpi;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** For each target of a window, the buffers of the accesses that may still be under way. */
final class Loans {
    /** Repeats are weeded out each time that a list has doubled, from this length on. */
    private static final int FIRST_WEEDING = 64;

    /** The buffers of one target. */
    private static final class Buffers {
        private final List<Object> list = new ArrayList<>(2);
        private int nextWeeding = FIRST_WEEDING;

        void add(Object buffer) {
            if (list.size() == nextWeeding) {
                Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
                list.removeIf(each -> !seen.add(each));
                nextWeeding = Math.max(FIRST_WEEDING, 2 * list.size());
            }
            if (list.isEmpty() || list.get(list.size() - 1) != buffer) {
                list.add(buffer);
            }
        }
    }

    /** Loans that have been taken out, which last as long as this object unless they are put back. */
    interface Taken {
        void putBack();
    }

    private Map<Integer, Buffers> byTarget = new HashMap<>();

    synchronized void add(int target, Object buffer) {
        Buffers buffers = byTarget.get(target);
        if (buffers == null) {
            buffers = new Buffers();
            byTarget.put(target, buffers);
        }
        buffers.add(buffer);
    }

    synchronized Taken take(int target) {
        Buffers taken = byTarget.remove(target);
        return () -> putBack(target, taken);
    }

    synchronized Taken takeAll() {
        Map<Integer, Buffers> taken = byTarget;
        byTarget = new HashMap<>();
        return () -> taken.forEach(this::putBack);
    }

    private void putBack(int target, Buffers taken) {
        if (taken != null) {
            taken.list.forEach(buffer -> add(target, buffer));
        }
    }
}
