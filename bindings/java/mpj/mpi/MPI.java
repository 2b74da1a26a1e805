package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Calls;
import dunlin.internal.Communicator;
import dunlin.internal.Element;
import dunlin.internal.Environment;
import dunlin.internal.ErrorClasses;
import dunlin.internal.Pending;
import dunlin.internal.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Starts and ends MPI, and holds its predefined objects and constants. */
public class MPI extends ErrorClasses {
    public static final Intracomm COMM_WORLD = new Intracomm(Communicator.WORLD);
    public static final Intracomm COMM_SELF = new Intracomm(Communicator.SELF);
    /** What a constructor gives the ranks that it leaves out. */
    public static final Comm COMM_NULL = null;
    public static final Group GROUP_EMPTY = new Group(MPI_GROUP_EMPTY);
    public static final Group GROUP_NULL = null;
    public static final Request REQUEST_NULL = new Request(Pending.NONE);
    public static final Status EMPTY_STATUS = new Status();
    public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(MPI_ERRORS_ARE_FATAL);
    public static final Errhandler ERRORS_RETURN = new Errhandler(MPI_ERRORS_RETURN);

    public static final Op MAX = new Op(MPI_MAX, null, true);
    public static final Op MIN = new Op(MPI_MIN, null, true);
    public static final Op SUM = new Op(MPI_SUM, null, true);
    public static final Op PROD = new Op(MPI_PROD, null, true);
    public static final Op LAND = new Op(MPI_LAND, null, true);
    public static final Op BAND = new Op(MPI_BAND, null, true);
    public static final Op LOR = new Op(MPI_LOR, null, true);
    public static final Op BOR = new Op(MPI_BOR, null, true);
    public static final Op LXOR = new Op(MPI_LXOR, null, true);
    public static final Op BXOR = new Op(MPI_BXOR, null, true);
    public static final Op MAXLOC = new Op(MPI_MAXLOC, new Location(true), true);
    public static final Op MINLOC = new Op(MPI_MINLOC, new Location(false), true);

    public static final Datatype BYTE = basic(Type.BYTE, Element.BYTE);
    public static final Datatype CHAR = basic(Type.CHAR, Element.CHAR);
    public static final Datatype SHORT = basic(Type.SHORT, Element.SHORT);
    public static final Datatype BOOLEAN = basic(Type.BOOLEAN, Element.BOOLEAN);
    public static final Datatype INT = basic(Type.INT, Element.INT);
    public static final Datatype LONG = basic(Type.LONG, Element.LONG);
    public static final Datatype FLOAT = basic(Type.FLOAT, Element.FLOAT);
    public static final Datatype DOUBLE = basic(Type.DOUBLE, Element.DOUBLE);
    /** IEEE half precision, whose bits a {@code short} holds. */
    public static final Datatype FLOAT16 = basic(Type.FLOAT16, Element.SHORT);
    /** The upper half of a {@code float}, whose bits a {@code short} holds. */
    public static final Datatype BFLOAT16 = basic(Type.BFLOAT16, Element.SHORT);
    public static final Datatype PACKED = basic(Type.PACKED, Element.BYTE);
    /** A serializable object, which may be an array. */
    public static final Datatype OBJECT =
        new Datatype(Type.INT, Datatype.Base.OBJECTS, Datatype.Markers.NONE);
    public static final Datatype NULL = new Datatype(Type.NULL, Datatype.Base.NONE, Datatype.Markers.NONE);
    public static final Datatype LB = marker(true);
    public static final Datatype UB = marker(false);
    public static final Datatype INT2 = basic(Type.pair(MPI_2INT, Integer.BYTES), Element.INT);
    public static final Datatype SHORT2 = basic(Type.NULL, Element.SHORT);
    public static final Datatype LONG2 = basic(Type.NULL, Element.LONG);
    public static final Datatype FLOAT2 = basic(Type.NULL, Element.FLOAT);
    public static final Datatype DOUBLE2 = basic(Type.NULL, Element.DOUBLE);

    public static final int ANY_SOURCE = MPI_ANY_SOURCE;
    public static final int ANY_TAG = MPI_ANY_TAG;
    public static final int PROC_NULL = MPI_PROC_NULL;
    /** Programs for MPJ Express know this value by heart. */
    public static final int UNDEFINED = -1;
    public static final int GRAPH = MPI_GRAPH;
    public static final int CART = MPI_CART;
    public static final int TAG_UB = MPI_TAG_UB;
    public static final int HOST = MPI_HOST;
    public static final int IO = MPI_IO;
    public static final int BSEND_OVERHEAD = MPI_BSEND_OVERHEAD;
    public static final int THREAD_SINGLE = MPI_THREAD_SINGLE;
    public static final int THREAD_FUNNELED = MPI_THREAD_FUNNELED;
    public static final int THREAD_SERIALIZED = MPI_THREAD_SERIALIZED;
    public static final int THREAD_MULTIPLE = MPI_THREAD_MULTIPLE;
    public static final int SEND_OVERHEAD = 0;
    public static final int RECV_OVERHEAD = 0;
    public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

    public static final int IDENT = 0;
    public static final int SIMILAR = 1;
    public static final int UNEQUAL = 2;
    public static final int CONGRUENT = 3;

    /**
     * MPJ Express's launcher puts a rank, a file and the name of one of these before the user's arguments.
     */
    private static final Set<String> DEVICES = Set.of("niodev", "smpdev", "hybdev", "mxdev", "native");
    private static final int LAUNCHER_ARGUMENTS = 3;

    private static volatile Errhandler handler = ERRORS_RETURN;
    private static int depth;

    public MPI() {}

    private static Datatype basic(Type type, Element element) {
        return new Datatype(type, new Datatype.Base(element, false), Datatype.Markers.NONE);
    }

    private static Datatype marker(boolean lower) {
        return new Datatype(Type.predefined(MPI_BYTE, 0), Datatype.Base.NONE,
                            new Datatype.Markers(lower, !lower));
    }

    /** A rank, a count or an index from MPI, which has another value for {@link #UNDEFINED}. */
    static int orUndefined(int value) {
        return value == MPI_UNDEFINED ? UNDEFINED : value;
    }

    /** This API's constant for MPI's result of a comparison. */
    static int comparison(int result) {
        return List.of(MPI_IDENT, MPI_SIMILAR, MPI_UNEQUAL, MPI_CONGRUENT).indexOf(result);
    }

    /** Starts MPI for use from any thread, and returns the user's arguments. */
    public static String[] Init(String[] args) {
        return initThread(THREAD_MULTIPLE, 0, args);
    }

    /** Starts MPI with a level of thread support, and returns the user's arguments. Calls may nest. */
    public static synchronized String[] initThread(int required, int argc, String[] argv) {
        if (depth == 0) {
            Environment.start(required);
            SHORT2.type = Type.SHORT.contiguous(2);
            LONG2.type = Type.LONG.contiguous(2);
            FLOAT2.type = Type.FLOAT.contiguous(2);
            DOUBLE2.type = Type.DOUBLE.contiguous(2);
        }
        depth++;
        boolean prefixed = argv != null && argv.length >= LAUNCHER_ARGUMENTS && argv[0].matches("[0-9]+")
            && DEVICES.contains(argv[2]);
        return prefixed ? Arrays.copyOfRange(argv, LAUNCHER_ARGUMENTS, argv.length) : argv;
    }

    /** Ends MPI, if this matches the outermost {@link #Init}. */
    public static synchronized void Finalize() {
        Environment.requireRunning();
        if (--depth == 0) {
            Stream.of(SHORT2, LONG2, FLOAT2, DOUBLE2)
                .filter(pair -> pair.type != Type.NULL)
                .forEach(Datatype::free);
            Environment.finish();
        }
    }

    public static boolean Initialized() {
        return Environment.isInitialized();
    }

    public static boolean isMainThread() {
        return Environment.isMainThread();
    }

    public static int queryThread() {
        return Environment.threadLevel();
    }

    public static String Get_processor_name() {
        return Environment.processorName();
    }

    /** Seconds since some moment in the past. */
    public static double Wtime() {
        return MPI_Wtime();
    }

    public static double Wtick() {
        return MPI_Wtick();
    }

    /** Has nothing to do: buffered sends take the memory that they need. */
    public static void Buffer_attach(ByteBuffer buffer) {}

    /** Has nothing to do: buffered sends take the memory that they need. */
    public static void Buffer_attach(byte[] buffer) {}

    /** Waits until the buffered messages have left. */
    public static void Buffer_detach() {
        Environment.flushBufferedSends();
    }

    /** Sets the handler of {@link #COMM_WORLD}, which the communicators made from it afterwards inherit. */
    public static void Errorhandler_set(Errhandler errhandler) {
        Calls.run(f -> MPI_Comm_set_errhandler(MPI_COMM_WORLD, errhandler.handle));
        handler = errhandler;
    }

    public static Errhandler Errorhandler_get() {
        return handler;
    }
}
