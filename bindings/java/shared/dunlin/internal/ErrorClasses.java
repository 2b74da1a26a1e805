package dunlin.internal;

import static dunlin.internal.Abi.*;

/** The classes of errors, which the class {@code MPI} of each API inherits. */
public abstract class ErrorClasses {
    public static final int SUCCESS = MPI_SUCCESS;
    public static final int ERR_BUFFER = MPI_ERR_BUFFER;
    public static final int ERR_COUNT = MPI_ERR_COUNT;
    public static final int ERR_TYPE = MPI_ERR_TYPE;
    public static final int ERR_TAG = MPI_ERR_TAG;
    public static final int ERR_COMM = MPI_ERR_COMM;
    public static final int ERR_RANK = MPI_ERR_RANK;
    public static final int ERR_REQUEST = MPI_ERR_REQUEST;
    public static final int ERR_ROOT = MPI_ERR_ROOT;
    public static final int ERR_GROUP = MPI_ERR_GROUP;
    public static final int ERR_OP = MPI_ERR_OP;
    public static final int ERR_TOPOLOGY = MPI_ERR_TOPOLOGY;
    public static final int ERR_DIMS = MPI_ERR_DIMS;
    public static final int ERR_ARG = MPI_ERR_ARG;
    public static final int ERR_UNKNOWN = MPI_ERR_UNKNOWN;
    public static final int ERR_TRUNCATE = MPI_ERR_TRUNCATE;
    public static final int ERR_OTHER = MPI_ERR_OTHER;
    public static final int ERR_INTERN = MPI_ERR_INTERN;
    public static final int ERR_IN_STATUS = MPI_ERR_IN_STATUS;
    public static final int ERR_PENDING = MPI_ERR_PENDING;
    public static final int ERR_ACCESS = MPI_ERR_ACCESS;
    public static final int ERR_AMODE = MPI_ERR_AMODE;
    public static final int ERR_ASSERT = MPI_ERR_ASSERT;
    public static final int ERR_BAD_FILE = MPI_ERR_BAD_FILE;
    public static final int ERR_BASE = MPI_ERR_BASE;
    public static final int ERR_CONVERSION = MPI_ERR_CONVERSION;
    public static final int ERR_DISP = MPI_ERR_DISP;
    public static final int ERR_DUP_DATAREP = MPI_ERR_DUP_DATAREP;
    public static final int ERR_FILE_EXISTS = MPI_ERR_FILE_EXISTS;
    public static final int ERR_FILE_IN_USE = MPI_ERR_FILE_IN_USE;
    public static final int ERR_FILE = MPI_ERR_FILE;
    public static final int ERR_INFO_KEY = MPI_ERR_INFO_KEY;
    public static final int ERR_INFO_NOKEY = MPI_ERR_INFO_NOKEY;
    public static final int ERR_INFO_VALUE = MPI_ERR_INFO_VALUE;
    public static final int ERR_INFO = MPI_ERR_INFO;
    public static final int ERR_IO = MPI_ERR_IO;
    public static final int ERR_KEYVAL = MPI_ERR_KEYVAL;
    public static final int ERR_LOCKTYPE = MPI_ERR_LOCKTYPE;
    public static final int ERR_NAME = MPI_ERR_NAME;
    public static final int ERR_NO_MEM = MPI_ERR_NO_MEM;
    public static final int ERR_NOT_SAME = MPI_ERR_NOT_SAME;
    public static final int ERR_NO_SPACE = MPI_ERR_NO_SPACE;
    public static final int ERR_NO_SUCH_FILE = MPI_ERR_NO_SUCH_FILE;
    public static final int ERR_PORT = MPI_ERR_PORT;
    public static final int ERR_PROC_ABORTED = MPI_ERR_PROC_ABORTED;
    public static final int ERR_QUOTA = MPI_ERR_QUOTA;
    public static final int ERR_READ_ONLY = MPI_ERR_READ_ONLY;
    public static final int ERR_RMA_ATTACH = MPI_ERR_RMA_ATTACH;
    public static final int ERR_RMA_CONFLICT = MPI_ERR_RMA_CONFLICT;
    public static final int ERR_RMA_FLAVOR = MPI_ERR_RMA_FLAVOR;
    public static final int ERR_RMA_RANGE = MPI_ERR_RMA_RANGE;
    public static final int ERR_RMA_SHARED = MPI_ERR_RMA_SHARED;
    public static final int ERR_RMA_SYNC = MPI_ERR_RMA_SYNC;
    public static final int ERR_SERVICE = MPI_ERR_SERVICE;
    public static final int ERR_SIZE = MPI_ERR_SIZE;
    public static final int ERR_SPAWN = MPI_ERR_SPAWN;
    public static final int ERR_UNSUPPORTED_DATAREP = MPI_ERR_UNSUPPORTED_DATAREP;
    public static final int ERR_UNSUPPORTED_OPERATION = MPI_ERR_UNSUPPORTED_OPERATION;
    public static final int ERR_VALUE_TOO_LARGE = MPI_ERR_VALUE_TOO_LARGE;
    public static final int ERR_WIN = MPI_ERR_WIN;
    public static final int ERR_LASTCODE = MPI_ERR_LASTCODE;

    protected ErrorClasses() {}
}
