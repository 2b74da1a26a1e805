namespace MPI;

// The values of the MPI 5.0 standard ABI. A predefined handle and its integer form are the same number.
public unsafe partial class Unsafe
{
    // Error classes
    public const int MPI_SUCCESS = 0;
    public const int MPI_ERR_BUFFER = 1;
    public const int MPI_ERR_COUNT = 2;
    public const int MPI_ERR_TYPE = 3;
    public const int MPI_ERR_TAG = 4;
    public const int MPI_ERR_COMM = 5;
    public const int MPI_ERR_RANK = 6;
    public const int MPI_ERR_REQUEST = 7;
    public const int MPI_ERR_ROOT = 8;
    public const int MPI_ERR_GROUP = 9;
    public const int MPI_ERR_OP = 10;
    public const int MPI_ERR_TOPOLOGY = 11;
    public const int MPI_ERR_DIMS = 12;
    public const int MPI_ERR_ARG = 13;
    public const int MPI_ERR_UNKNOWN = 14;
    public const int MPI_ERR_TRUNCATE = 15;
    public const int MPI_ERR_OTHER = 16;
    public const int MPI_ERR_INTERN = 17;
    public const int MPI_ERR_PENDING = 18;
    public const int MPI_ERR_IN_STATUS = 19;
    public const int MPI_ERR_ACCESS = 20;
    public const int MPI_ERR_AMODE = 21;
    public const int MPI_ERR_ASSERT = 22;
    public const int MPI_ERR_BAD_FILE = 23;
    public const int MPI_ERR_BASE = 24;
    public const int MPI_ERR_CONVERSION = 25;
    public const int MPI_ERR_DISP = 26;
    public const int MPI_ERR_DUP_DATAREP = 27;
    public const int MPI_ERR_FILE_EXISTS = 28;
    public const int MPI_ERR_FILE_IN_USE = 29;
    public const int MPI_ERR_FILE = 30;
    public const int MPI_ERR_INFO_KEY = 31;
    public const int MPI_ERR_INFO_NOKEY = 32;
    public const int MPI_ERR_INFO_VALUE = 33;
    public const int MPI_ERR_INFO = 34;
    public const int MPI_ERR_IO = 35;
    public const int MPI_ERR_KEYVAL = 36;
    public const int MPI_ERR_LOCKTYPE = 37;
    public const int MPI_ERR_NAME = 38;
    public const int MPI_ERR_NO_MEM = 39;
    public const int MPI_ERR_NOT_SAME = 40;
    public const int MPI_ERR_NO_SPACE = 41;
    public const int MPI_ERR_NO_SUCH_FILE = 42;
    public const int MPI_ERR_PORT = 43;
    public const int MPI_ERR_QUOTA = 44;
    public const int MPI_ERR_READ_ONLY = 45;
    public const int MPI_ERR_RMA_ATTACH = 46;
    public const int MPI_ERR_RMA_CONFLICT = 47;
    public const int MPI_ERR_RMA_RANGE = 48;
    public const int MPI_ERR_RMA_SHARED = 49;
    public const int MPI_ERR_RMA_SYNC = 50;
    public const int MPI_ERR_SERVICE = 51;
    public const int MPI_ERR_SIZE = 52;
    public const int MPI_ERR_SPAWN = 53;
    public const int MPI_ERR_UNSUPPORTED_DATAREP = 54;
    public const int MPI_ERR_UNSUPPORTED_OPERATION = 55;
    public const int MPI_ERR_WIN = 56;
    public const int MPI_ERR_RMA_FLAVOR = 57;
    public const int MPI_ERR_PROC_ABORTED = 58;
    public const int MPI_ERR_VALUE_TOO_LARGE = 59;
    public const int MPI_ERR_SESSION = 60;
    public const int MPI_ERR_ERRHANDLER = 61;
    public const int MPI_ERR_ABI = 62;
    public const int MPI_T_ERR_CANNOT_INIT = 1001;
    public const int MPI_T_ERR_NOT_ACCESSIBLE = 1002;
    public const int MPI_T_ERR_NOT_INITIALIZED = 1003;
    public const int MPI_T_ERR_NOT_SUPPORTED = 1004;
    public const int MPI_T_ERR_MEMORY = 1005;
    public const int MPI_T_ERR_INVALID = 1006;
    public const int MPI_T_ERR_INVALID_INDEX = 1007;
    public const int MPI_T_ERR_INVALID_ITEM = 1008;
    public const int MPI_T_ERR_INVALID_SESSION = 1009;
    public const int MPI_T_ERR_INVALID_HANDLE = 1010;
    public const int MPI_T_ERR_INVALID_NAME = 1011;
    public const int MPI_T_ERR_OUT_OF_HANDLES = 1012;
    public const int MPI_T_ERR_OUT_OF_SESSIONS = 1013;
    public const int MPI_T_ERR_CVAR_SET_NOT_NOW = 1014;
    public const int MPI_T_ERR_CVAR_SET_NEVER = 1015;
    public const int MPI_T_ERR_PVAR_NO_WRITE = 1016;
    public const int MPI_T_ERR_PVAR_NO_STARTSTOP = 1017;
    public const int MPI_T_ERR_PVAR_NO_ATOMIC = 1018;
    public const int MPI_ERR_LASTCODE = 16383;

    // Room for strings
    public const int MPI_MAX_ERROR_STRING = 512;
    public const int MPI_MAX_PORT_NAME = 1024;
    public const int MPI_MAX_PROCESSOR_NAME = 256;

    // File modes and window assertions
    public const int MPI_MODE_APPEND = 1;
    public const int MPI_MODE_CREATE = 2;
    public const int MPI_MODE_EXCL = 8;
    public const int MPI_MODE_RDONLY = 16;
    public const int MPI_MODE_RDWR = 32;
    public const int MPI_MODE_WRONLY = 256;

    // Special ranks, tags and sizes
    public const int MPI_ANY_SOURCE = -1;
    public const int MPI_ANY_TAG = -2;
    public const int MPI_PROC_NULL = -3;
    public const int MPI_ROOT = -4;
    public const int MPI_UNDEFINED = -32766;

    // Thread levels
    public const int MPI_THREAD_SINGLE = 0;
    public const int MPI_THREAD_FUNNELED = 1024;
    public const int MPI_THREAD_SERIALIZED = 2048;
    public const int MPI_THREAD_MULTIPLE = 4096;

    // Array orders and distributions
    public const int MPI_ORDER_C = 12;

    // Results of comparisons
    public const int MPI_IDENT = 201;
    public const int MPI_CONGRUENT = 202;
    public const int MPI_SIMILAR = 203;
    public const int MPI_UNEQUAL = 204;

    // Kinds of topology
    public const int MPI_CART = 211;
    public const int MPI_GRAPH = 212;

    // Ways to split a communicator
    public const int MPI_COMM_TYPE_SHARED = 221;

    // Window locks
    public const int MPI_LOCK_EXCLUSIVE = 301;
    public const int MPI_LOCK_SHARED = 302;

    // Attribute keys
    public const int MPI_KEYVAL_INVALID = 0;
    public const int MPI_TAG_UB = 501;
    public const int MPI_IO = 502;
    public const int MPI_HOST = 503;
    public const int MPI_WTIME_IS_GLOBAL = 504;

    // Communicators
    public const int MPI_COMM_NULL = 0x100;
    public const int MPI_COMM_WORLD = 0x101;
    public const int MPI_COMM_SELF = 0x102;

    // Datatypes
    public const int MPI_DATATYPE_NULL = 0x200;
    public const int MPI_AINT = 0x201;
    public const int MPI_PACKED = 0x207;
    public const int MPI_SHORT = 0x208;
    public const int MPI_INT = 0x209;
    public const int MPI_LONG = 0x20a;
    public const int MPI_LONG_LONG_INT = 0x20b;
    public const int MPI_LONG_LONG = 0x20b;
    public const int MPI_UNSIGNED_SHORT = 0x20c;
    public const int MPI_UNSIGNED = 0x20d;
    public const int MPI_UNSIGNED_LONG = 0x20e;
    public const int MPI_UNSIGNED_LONG_LONG = 0x20f;
    public const int MPI_FLOAT = 0x210;
    public const int MPI_DOUBLE = 0x214;
    public const int MPI_C_DOUBLE_COMPLEX = 0x216;
    public const int MPI_LONG_DOUBLE = 0x220;
    public const int MPI_C_BOOL = 0x238;
    public const int MPI_WCHAR = 0x23c;
    public const int MPI_CHAR = 0x243;
    public const int MPI_SIGNED_CHAR = 0x244;
    public const int MPI_UNSIGNED_CHAR = 0x245;
    public const int MPI_BYTE = 0x247;
    public const int MPI_REAL2 = 0x2ca;

    // Dunlin's extensions
    public const int MPIX_C_FLOAT16 = MPI_REAL2;
    public const int MPIX_BFLOAT16 = 0x1000;

    // Error handlers
    public const int MPI_ERRHANDLER_NULL = 0x140;
    public const int MPI_ERRORS_ARE_FATAL = 0x141;
    public const int MPI_ERRORS_RETURN = 0x143;

    // Info objects
    public const int MPI_INFO_NULL = 0x130;

    // Operations
    public const int MPI_OP_NULL = 0x20;
    public const int MPI_SUM = 0x21;
    public const int MPI_MIN = 0x22;
    public const int MPI_MAX = 0x23;
    public const int MPI_PROD = 0x24;
    public const int MPI_BAND = 0x28;
    public const int MPI_BOR = 0x29;
    public const int MPI_BXOR = 0x2a;
    public const int MPI_LAND = 0x30;
    public const int MPI_LOR = 0x31;
    public const int MPI_LXOR = 0x32;
    public const int MPI_MINLOC = 0x38;
    public const int MPI_MAXLOC = 0x39;
    public const int MPI_REPLACE = 0x3c;
    public const int MPI_NO_OP = 0x3d;

    // Groups
    public const int MPI_GROUP_NULL = 0x108;
    public const int MPI_GROUP_EMPTY = 0x109;

    // Other null handles
    public const int MPI_REQUEST_NULL = 0x180;

    // Names that only MPI.NET has
    public const int OPAL_MAX_PROCESSOR_NAME = MPI_MAX_PROCESSOR_NAME;
    public const int OPAL_MAX_ERROR_STRING = MPI_MAX_ERROR_STRING;

    // Null pointers
    public const MPI_Copy_function? MPI_NULL_COPY_FN = null;
    public const MPI_Delete_function? MPI_NULL_DELETE_FN = null;
    public static nint MPI_BOTTOM;
    public static MPI_Status* MPI_STATUS_IGNORE;
    public static MPI_Status* MPI_STATUSES_IGNORE;
}
