package dunlin.internal;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A hashed map or set, and what it held at the sender. Java's serialization fills one as soon as it meets it.
 * In a cycle some keys have no fields yet, so they land in the wrong bucket or pass for duplicates. Messages
 * therefore list such a table's entries again at their end, and the receiver mends it.
 *
 * @param keys in the table's order
 * @param values in the same order; none for a set
 */
record HashTable(Object table, Object[] keys, Object[] values) {
    static boolean isOne(Object object) {
        return object instanceof HashMap || object instanceof HashSet || object instanceof Hashtable
            || object instanceof ConcurrentHashMap;
    }

    /** Whether it is one that {@code Set.of} or {@code Map.of} gives, which cannot be mended. */
    static boolean isImmutable(Object object) {
        Class<?> type = object.getClass();
        return type.getClassLoader() == null && type.getName().startsWith("java.util.ImmutableCollections$")
            && (object instanceof Set || object instanceof Map);
    }

    static boolean findsItsKeys(Object table) {
        return keysOf(table).containsAll(keysOf(table));
    }

    static int sizeOf(Object table) {
        return keysOf(table).size();
    }

    /** Null if no key could be unfinished when the table is read. */
    static HashTable atRisk(Object table) {
        if (table instanceof Map<?, ?> map) {
            return map.keySet().stream().allMatch(HashTable::isReadAtOnce) ? null : ofMap(map);
        }
        Collection<?> set = keysOf(table);
        return set.stream().allMatch(HashTable::isReadAtOnce)
            ? null
            : new HashTable(set, set.toArray(), new Object[0]);
    }

    @SuppressWarnings("unchecked") // The entries are those that the table had.
    void mend() {
        if (keysOf(table).containsAll(Arrays.asList(keys))) {
            return;
        }
        keysOf(table).clear();
        for (int i = 0; i < keys.length; i++) {
            if (table instanceof Map) {
                ((Map<Object, Object>) table).put(keys[i], values[i]);
            } else {
                ((Collection<Object>) table).add(keys[i]);
            }
        }
    }

    private static HashTable ofMap(Map<?, ?> map) {
        Object[] entries = map.entrySet().toArray();
        Object[] keys = new Object[entries.length];
        Object[] values = new Object[entries.length];
        for (int i = 0; i < entries.length; i++) {
            keys[i] = ((Map.Entry<?, ?>) entries[i]).getKey();
            values[i] = ((Map.Entry<?, ?>) entries[i]).getValue();
        }
        return new HashTable(map, keys, values);
    }

    private static Collection<?> keysOf(Object table) {
        return table instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) table;
    }

    private static boolean isReadAtOnce(Object key) {
        return key == null || key instanceof String || key instanceof Number || key instanceof Character
            || key instanceof Boolean || key instanceof Enum;
    }
}
