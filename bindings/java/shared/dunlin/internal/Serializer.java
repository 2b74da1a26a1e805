package dunlin.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Objects as one stream of Java serialization: their number, the objects, and then the entries of each {@link
 * HashTable} at risk, which are mere references to what came before.
 */
public final class Serializer {
    private static final int FIRST_ROOM = 256;

    private Serializer() {}

    public static byte[] write(Object[] objects) throws IOException {
        try {
            return writeHere(objects);
        } catch (StackOverflowError tooDeep) {
            try {
                return DeepStack.retry(() -> writeHere(objects));
            } catch (ClassNotFoundException onlyWhenReading) {
                throw new AssertionError(onlyWhenReading);
            }
        }
    }

    /** The stream takes the JVM's deserialization filter by itself. */
    public static Object[] read(byte[] message) throws IOException, ClassNotFoundException {
        return read(message, null);
    }

    /** For {@link #read(byte[], ClassLoader)}, where that will run on a thread that is not the program's. */
    public static ClassLoader callersLoader() {
        return ProgramClasses.callersLoader();
    }

    public static Object[] read(byte[] message, ClassLoader caller)
        throws IOException, ClassNotFoundException {
        ProgramClasses classes = new ProgramClasses(caller);
        try {
            return readHere(message, classes);
        } catch (StackOverflowError tooDeep) {
            classes.prepareForAnotherThread();
            return DeepStack.retry(() -> readHere(message, classes));
        }
    }

    private static byte[] writeHere(Object[] objects) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(FIRST_ROOM);
        try (Output stream = new Output(bytes)) {
            stream.writeAll(objects);
            stream.writeTables();
        }
        return bytes.toByteArray();
    }

    private static Object[] readHere(byte[] message, ProgramClasses classes)
        throws IOException, ClassNotFoundException {
        try (Input stream = new Input(message, classes)) {
            Object[] objects = stream.readAll();
            stream.mendTables();
            stream.checkImmutableTables();
            return objects;
        }
    }

    private static final class Output extends ObjectOutputStream {
        private final List<HashTable> tables = new ArrayList<>();

        Output(ByteArrayOutputStream bytes) throws IOException {
            super(bytes);
            enableReplaceObject(true);
        }

        void writeAll(Object[] objects) throws IOException {
            writeInt(objects.length);
            for (Object object : objects) {
                writeObject(object);
            }
        }

        void writeTables() throws IOException {
            enableReplaceObject(false);
            writeInt(tables.size());
            for (HashTable each : tables) {
                writeObject(each.table());
                writeAll(each.keys());
                writeAll(each.values());
            }
        }

        @Override
        protected Object replaceObject(Object object) {
            HashTable table = HashTable.isOne(object) ? HashTable.atRisk(object) : null;
            if (table != null) {
                tables.add(table);
            }
            return object;
        }
    }

    /** Deserialization reads a few bytes at a time, and the plain class takes a lock for each read. */
    private static final class Bytes extends ByteArrayInputStream {
        Bytes(byte[] message) {
            super(message);
        }

        @Override
        public int read() {
            return pos < count ? Byte.toUnsignedInt(buf[pos++]) : -1;
        }

        @Override
        public int read(byte[] target, int offset, int wanted) {
            if (pos == count) {
                return -1;
            }
            int length = Math.min(wanted, count - pos);
            System.arraycopy(buf, pos, target, offset, length);
            pos += length;
            return length;
        }
    }

    private static final class Input extends ObjectInputStream {
        private final ProgramClasses classes;
        private final Map<Object, Integer> sizesWhenRead = new IdentityHashMap<>(2);
        private final List<Object> immutableTables = new ArrayList<>();

        Input(byte[] message, ProgramClasses classes) throws IOException {
            super(new Bytes(message));
            this.classes = classes;
            enableResolveObject(true);
        }

        Object[] readAll() throws IOException, ClassNotFoundException {
            List<Object> objects = new ArrayList<>();
            for (int left = readInt(); left > 0; left--) {
                objects.add(readObject());
            }
            return objects.toArray();
        }

        /** A key may hash the tables within it, which come later in the list. */
        void mendTables() throws IOException, ClassNotFoundException {
            List<HashTable> tables = new ArrayList<>();
            for (int left = readInt(); left > 0; left--) {
                HashTable each = new HashTable(readObject(), readAll(), readAll());
                // One that the program has changed or replaced meanwhile is the program's.
                Integer size = sizesWhenRead.get(each.table());
                if (size != null && size == HashTable.sizeOf(each.table())) {
                    tables.add(each);
                }
            }
            for (int i = tables.size() - 1; i >= 0; i--) {
                tables.get(i).mend();
            }
        }

        void checkImmutableTables() throws InvalidObjectException {
            if (!immutableTables.isEmpty() && !immutableTables.stream().allMatch(HashTable::findsItsKeys)) {
                throw new InvalidObjectException("a Set.of or Map.of was filled before its keys were whole, "
                                                 + "as in a cycle; use a HashSet or HashMap there");
            }
        }

        @Override
        protected Object resolveObject(Object object) {
            if (HashTable.isOne(object)) {
                sizesWhenRead.put(object, HashTable.sizeOf(object));
            } else if (object != null && HashTable.isImmutable(object)) {
                immutableTables.add(object);
            }
            return object;
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description)
            throws IOException, ClassNotFoundException {
            try {
                return classes.find(description.getName());
            } catch (ClassNotFoundException perhapsPrimitive) {
                return super.resolveClass(description);
            }
        }

        @Override
        @SuppressWarnings("deprecation") // Nothing else gives the class without an instance.
        protected Class<?> resolveProxyClass(String[] names) throws ClassNotFoundException {
            Class<?>[] interfaces = new Class<?>[ names.length ];
            ClassLoader loader = null;
            for (int i = 0; i < names.length; i++) {
                interfaces[i] = classes.find(names[i]);
                loader = ProgramClasses.seeingMore(loader, interfaces[i].getClassLoader());
            }
            return Proxy.getProxyClass(loader, interfaces);
        }
    }
}
