package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Communicator;
import dunlin.internal.Element;
import dunlin.internal.Environment;
import dunlin.internal.ErrorClasses;
import dunlin.internal.Pending;
import dunlin.internal.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Starts and ends MPI, and holds its predefined objects and constants. */
public final class MPI extends ErrorClasses {
    public static final Intracomm COMM_WORLD = new Intracomm(Communicator.WORLD);
    public static final Intracomm COMM_SELF = new Intracomm(Communicator.SELF);
    public static final Request REQUEST_NULL = new Request(Pending.NONE);
    public static final Group GROUP_EMPTY = new Group(MPI_GROUP_EMPTY);
    public static final Info INFO_ENV = new Info(MPI_INFO_ENV);
    public static final Info INFO_NULL = new Info(MPI_INFO_NULL);
    public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(MPI_ERRORS_ARE_FATAL);
    public static final Errhandler ERRORS_ABORT = new Errhandler(MPI_ERRORS_ABORT);
    public static final Errhandler ERRORS_RETURN = new Errhandler(MPI_ERRORS_RETURN);

    public static final Op MAX = new Op(MPI_MAX);
    public static final Op MIN = new Op(MPI_MIN);
    public static final Op SUM = new Op(MPI_SUM);
    public static final Op PROD = new Op(MPI_PROD);
    public static final Op LAND = new Op(MPI_LAND);
    public static final Op BAND = new Op(MPI_BAND);
    public static final Op LOR = new Op(MPI_LOR);
    public static final Op BOR = new Op(MPI_BOR);
    public static final Op LXOR = new Op(MPI_LXOR);
    public static final Op BXOR = new Op(MPI_BXOR);
    public static final Op MINLOC = new Op(MPI_MINLOC);
    public static final Op MAXLOC = new Op(MPI_MAXLOC);
    public static final Op REPLACE = new Op(MPI_REPLACE);
    public static final Op NO_OP = new Op(MPI_NO_OP);

    public static final Datatype DATATYPE_NULL = new Datatype(Type.NULL, Element.BYTE);
    public static final Datatype BYTE = new Datatype(Type.BYTE, Element.BYTE);
    public static final Datatype CHAR = new Datatype(Type.CHAR, Element.CHAR);
    public static final Datatype SHORT = new Datatype(Type.SHORT, Element.SHORT);
    public static final Datatype BOOLEAN = new Datatype(Type.BOOLEAN, Element.BOOLEAN);
    public static final Datatype INT = new Datatype(Type.INT, Element.INT);
    public static final Datatype LONG = new Datatype(Type.LONG, Element.LONG);
    public static final Datatype FLOAT = new Datatype(Type.FLOAT, Element.FLOAT);
    public static final Datatype DOUBLE = new Datatype(Type.DOUBLE, Element.DOUBLE);
    /** IEEE half precision, whose bits a {@code short} holds. */
    public static final Datatype FLOAT16 = new Datatype(Type.FLOAT16, Element.SHORT);
    /** The upper half of a {@code float}, whose bits a {@code short} holds. */
    public static final Datatype BFLOAT16 = new Datatype(Type.BFLOAT16, Element.SHORT);
    public static final Datatype PACKED = new Datatype(Type.PACKED, Element.BYTE);
    public static final Datatype FLOAT_COMPLEX = complex(MPI_C_FLOAT_COMPLEX, Element.FLOAT);
    public static final Datatype DOUBLE_COMPLEX = complex(MPI_C_DOUBLE_COMPLEX, Element.DOUBLE);
    public static final Datatype INT2 = pair(MPI_2INT, Element.INT);
    public static final Datatype SHORT_INT = pair(MPI_SHORT_INT, Element.SHORT);
    public static final Datatype LONG_INT = pair(MPI_LONG_INT, Element.LONG);
    public static final Datatype FLOAT_INT = pair(MPI_FLOAT_INT, Element.FLOAT);
    public static final Datatype DOUBLE_INT = pair(MPI_DOUBLE_INT, Element.DOUBLE);

    public static final Int2 int2 = new Int2();
    public static final ShortInt shortInt = new ShortInt();
    public static final LongInt longInt = new LongInt();
    public static final FloatInt floatInt = new FloatInt();
    public static final DoubleInt doubleInt = new DoubleInt();

    public static final int VERSION = MPI_VERSION;
    public static final int SUBVERSION = MPI_SUBVERSION;
    public static final int THREAD_SINGLE = MPI_THREAD_SINGLE;
    public static final int THREAD_FUNNELED = MPI_THREAD_FUNNELED;
    public static final int THREAD_SERIALIZED = MPI_THREAD_SERIALIZED;
    public static final int THREAD_MULTIPLE = MPI_THREAD_MULTIPLE;

    public static final int ANY_SOURCE = MPI_ANY_SOURCE;
    public static final int ANY_TAG = MPI_ANY_TAG;
    public static final int PROC_NULL = MPI_PROC_NULL;
    public static final int ROOT = MPI_ROOT;
    public static final int UNDEFINED = MPI_UNDEFINED;
    public static final int BSEND_OVERHEAD = MPI_BSEND_OVERHEAD;

    public static final int IDENT = MPI_IDENT;
    public static final int CONGRUENT = MPI_CONGRUENT;
    public static final int SIMILAR = MPI_SIMILAR;
    public static final int UNEQUAL = MPI_UNEQUAL;
    public static final int GRAPH = MPI_GRAPH;
    public static final int DIST_GRAPH = MPI_DIST_GRAPH;
    public static final int CART = MPI_CART;

    public static final int KEYVAL_INVALID = MPI_KEYVAL_INVALID;
    public static final int TAG_UB = MPI_TAG_UB;
    public static final int HOST = MPI_HOST;
    public static final int IO = MPI_IO;
    public static final int WTIME_IS_GLOBAL = MPI_WTIME_IS_GLOBAL;
    public static final int APPNUM = MPI_APPNUM;
    public static final int LASTUSEDCODE = MPI_LASTUSEDCODE;
    public static final int UNIVERSE_SIZE = MPI_UNIVERSE_SIZE;
    public static final int WIN_BASE = MPI_WIN_BASE;
    public static final int WIN_SIZE = MPI_WIN_SIZE;
    public static final int WIN_DISP_UNIT = MPI_WIN_DISP_UNIT;

    public static final int MAX_OBJECT_NAME = MPI_MAX_OBJECT_NAME;
    public static final int MAX_PORT_NAME = MPI_MAX_PORT_NAME;
    public static final int MAX_DATAREP_STRING = MPI_MAX_DATAREP_STRING;
    public static final int MAX_INFO_KEY = MPI_MAX_INFO_KEY;
    public static final int MAX_INFO_VAL = MPI_MAX_INFO_VAL;

    public static final int ORDER_C = MPI_ORDER_C;
    public static final int ORDER_FORTRAN = MPI_ORDER_FORTRAN;
    public static final int DISTRIBUTE_BLOCK = MPI_DISTRIBUTE_BLOCK;
    public static final int DISTRIBUTE_CYCLIC = MPI_DISTRIBUTE_CYCLIC;
    public static final int DISTRIBUTE_NONE = MPI_DISTRIBUTE_NONE;
    public static final int DISTRIBUTE_DFLT_DARG = MPI_DISTRIBUTE_DFLT_DARG;

    public static final int MODE_CREATE = MPI_MODE_CREATE;
    public static final int MODE_RDONLY = MPI_MODE_RDONLY;
    public static final int MODE_WRONLY = MPI_MODE_WRONLY;
    public static final int MODE_RDWR = MPI_MODE_RDWR;
    public static final int MODE_DELETE_ON_CLOSE = MPI_MODE_DELETE_ON_CLOSE;
    public static final int MODE_UNIQUE_OPEN = MPI_MODE_UNIQUE_OPEN;
    public static final int MODE_EXCL = MPI_MODE_EXCL;
    public static final int MODE_APPEND = MPI_MODE_APPEND;
    public static final int MODE_SEQUENTIAL = MPI_MODE_SEQUENTIAL;
    public static final int SEEK_SET = MPI_SEEK_SET;
    public static final int SEEK_CUR = MPI_SEEK_CUR;
    public static final int SEEK_END = MPI_SEEK_END;
    public static final int DISPLACEMENT_CURRENT = (int) MPI_DISPLACEMENT_CURRENT;

    public static final int MODE_NOCHECK = MPI_MODE_NOCHECK;
    public static final int MODE_NOPRECEDE = MPI_MODE_NOPRECEDE;
    public static final int MODE_NOPUT = MPI_MODE_NOPUT;
    public static final int MODE_NOSTORE = MPI_MODE_NOSTORE;
    public static final int MODE_NOSUCCEED = MPI_MODE_NOSUCCEED;
    public static final int LOCK_EXCLUSIVE = MPI_LOCK_EXCLUSIVE;
    public static final int LOCK_SHARED = MPI_LOCK_SHARED;

    /** A class that only Open MPI has. No error here belongs to it. */
    public static final int ERR_SYSRESOURCE = -2;

    private static byte[] attached;

    public MPI() {}

    private static Datatype complex(long handle, Element part) {
        return new Datatype(Type.predefined(handle, 2 * part.size), part);
    }

    private static Datatype pair(long handle, Element value) {
        return new Datatype(Type.pair(handle, value.size), Element.BYTE);
    }

    /** Starts MPI for a program that calls it from one thread, and returns the arguments. */
    public static String[] Init(String[] args) throws MPIException {
        InitThread(args, THREAD_SINGLE);
        return args;
    }

    /** Starts MPI, and returns the level of thread support. */
    public static int InitThread(String[] args, int required) throws MPIException {
        return Environment.start(required);
    }

    public static int queryThread() throws MPIException {
        return Environment.threadLevel();
    }

    public static boolean isThreadMain() throws MPIException {
        return Environment.isMainThread();
    }

    public static void Finalize() throws MPIException {
        Environment.finish();
    }

    /** Seconds since some moment in the past. */
    public static double wtime() throws MPIException {
        return MPI_Wtime();
    }

    public static double wtick() throws MPIException {
        return MPI_Wtick();
    }

    public static Version getVersion() {
        return new Version(VERSION, SUBVERSION);
    }

    public static String getLibVersion() {
        return Unchecked.get(Environment::libraryVersion);
    }

    public static String getProcessorName() throws MPIException {
        return Environment.processorName();
    }

    public static boolean isInitialized() throws MPIException {
        return Environment.isInitialized();
    }

    public static boolean isFinalized() throws MPIException {
        return Environment.isFinalized();
    }

    /** Only remembers the array: buffered sends take the memory that they need. */
    public static synchronized void attachBuffer(byte[] buffer) throws MPIException {
        Environment.requireRunning();
        attached = buffer;
    }

    /** Waits until the buffered messages have left, and returns the attached array. */
    public static synchronized byte[] detachBuffer() throws MPIException {
        Environment.flushBufferedSends();
        byte[] buffer = attached;
        attached = null;
        return buffer;
    }

    /** Passes the level to a profiler. */
    public static void pControl(int level, Object obj) {
        MPI_Pcontrol(level);
    }

    /** A direct buffer in the machine's byte order, as are those of the other types. */
    public static ByteBuffer newByteBuffer(int capacity) {
        return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
    }

    public static CharBuffer newCharBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Character.BYTES)).asCharBuffer();
    }

    public static ShortBuffer newShortBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Short.BYTES)).asShortBuffer();
    }

    public static IntBuffer newIntBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Integer.BYTES)).asIntBuffer();
    }

    public static LongBuffer newLongBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Long.BYTES)).asLongBuffer();
    }

    public static FloatBuffer newFloatBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Float.BYTES)).asFloatBuffer();
    }

    public static DoubleBuffer newDoubleBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Double.BYTES)).asDoubleBuffer();
    }

    /**
     * The same memory from an offset on, like {@code buf + offset} in C. The bytes are in the machine's
     * order.
     */
    public static ByteBuffer slice(ByteBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice().order(ByteOrder.nativeOrder());
    }

    public static CharBuffer slice(CharBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }

    public static ShortBuffer slice(ShortBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }

    public static IntBuffer slice(IntBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }

    public static LongBuffer slice(LongBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }

    public static FloatBuffer slice(FloatBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }

    public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }

    public static ByteBuffer slice(byte[] buf, int offset) {
        return slice(ByteBuffer.wrap(buf), offset);
    }

    public static CharBuffer slice(char[] buf, int offset) {
        return slice(CharBuffer.wrap(buf), offset);
    }

    public static ShortBuffer slice(short[] buf, int offset) {
        return slice(ShortBuffer.wrap(buf), offset);
    }

    public static IntBuffer slice(int[] buf, int offset) {
        return slice(IntBuffer.wrap(buf), offset);
    }

    public static LongBuffer slice(long[] buf, int offset) {
        return slice(LongBuffer.wrap(buf), offset);
    }

    public static FloatBuffer slice(float[] buf, int offset) {
        return slice(FloatBuffer.wrap(buf), offset);
    }

    public static DoubleBuffer slice(double[] buf, int offset) {
        return slice(DoubleBuffer.wrap(buf), offset);
    }
}
