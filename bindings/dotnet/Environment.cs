namespace MPI;

/// <summary>How far threads may use MPI.</summary>
public enum Threading
{
    /// <summary>The process has one thread.</summary>
    Single,

    /// <summary>Only the thread that started MPI calls it.</summary>
    Funneled,

    /// <summary>Any thread calls MPI, but one at a time. This is the default.</summary>
    Serialized,

    /// <summary>Threads call MPI at the same time. Awaited requests complete in the background.</summary>
    Multiple,
}

/// <summary>Starts MPI, and stops it when disposed. A process can do that once.</summary>
public partial class Environment : IDisposable
{
    private static readonly int[] Levels =
        [MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE];

    private static bool hasLeft;

    /// <summary>Starts MPI at <see cref="Threading.Serialized"/>.</summary>
    public Environment() => Start(Threading.Serialized);

    /// <summary>Starts MPI at a level of threading, or joins the MPI that native code has started.</summary>
    public Environment(Threading threading) => Start(threading);

    /// <summary>Starts MPI at <see cref="Threading.Serialized"/>. The arguments are left as they are.</summary>
    public Environment(ref string[] args) => Start(Threading.Serialized);

    /// <summary>Starts MPI at a level of threading. The arguments are left as they are.</summary>
    public Environment(ref string[] args, Threading threading) => Start(threading);

    /// <summary>Whether MPI has been started. It stays true after MPI has stopped.</summary>
    public static bool Initialized => MPI_Initialized(out int flag) == MPI_SUCCESS && flag != 0;

    /// <summary>Whether MPI has stopped.</summary>
    public static bool Finalized => MPI_Finalized(out int flag) == MPI_SUCCESS && flag != 0;

    /// <summary>The level of threading that MPI provides.</summary>
    public static Threading Threading { get; private set; }

    /// <summary>Whether this thread started MPI.</summary>
    public static bool IsMainThread
    {
        get
        {
            RequireRunning();
            Native.Check(MPI_Is_thread_main(out int flag));
            return flag != 0;
        }
    }

    /// <summary>The name of this machine.</summary>
    public static string ProcessorName
    {
        get
        {
            RequireRunning();
            byte[] name = new byte[MPI_MAX_PROCESSOR_NAME];
            int length = 0;
            Native.Check(MPI_Get_processor_name(name, ref length));
            return Native.Text(name);
        }
    }

    /// <summary>The seconds since some moment in the past.</summary>
    public static double Time => MPI_Wtime();

    /// <summary>The seconds between two ticks of <see cref="Time"/>.</summary>
    public static double TimeResolution => MPI_Wtick();

    /// <summary>Whether all processes share the clock of <see cref="Time"/>.</summary>
    public static bool IsTimeGlobal => WorldAttribute(MPI_WTIME_IS_GLOBAL) is not (null or 0);

    /// <summary>The largest tag.</summary>
    public static int MaxTag => WorldAttribute(MPI_TAG_UB).GetValueOrDefault();

    /// <summary>The rank of the host process, if there is one.</summary>
    public static int? HostRank => RankAttribute(MPI_HOST);

    /// <summary>A rank that can do input and output, or <see cref="Communicator.anySource"/> if all can.</summary>
    public static int? IORank => RankAttribute(MPI_IO);

    internal static bool IsRunning { get; private set; }

    /// <summary>Ends every process of the job, with this exit status.</summary>
    public static void Abort(int errorCode) => Native.Check(MPI_Abort(MPI_COMM_WORLD, errorCode));

    /// <summary>
    /// The <see cref="MpiException"/> for an error code that a function of <see cref="Unsafe"/> gave.
    /// </summary>
    public static Exception TranslateErrorIntoException(int errorCode)
    {
        byte[] text = new byte[MPI_MAX_ERROR_STRING];
        int length = 0;
        if (MPI_Error_string(errorCode, text, ref length) != MPI_SUCCESS ||
            MPI_Error_class(errorCode, out int errorClass) != MPI_SUCCESS)
        {
            return new MpiException(MPI_ERR_UNKNOWN, $"MPI does not know the error code {errorCode}.");
        }
        string message = Native.Text(text);
        return errorClass == MPI_ERR_TRUNCATE
            ? new MessageTruncatedException(message)
            : new MpiException(errorClass, message);
    }

    /// <summary>Stops MPI. All processes do so, once their messages are complete.</summary>
    public void Dispose()
    {
        Stop();
        GC.SuppressFinalize(this);
    }

    internal static void RequireRunning()
    {
        if (!IsRunning)
        {
            Join();
        }
    }

    private static unsafe void Start(Threading threading)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan((uint)threading, (uint)Threading.Multiple, nameof(threading));
        if (!Initialized)
        {
            int count = 0;
            byte** arguments = null;
            Native.Check(MPI_Init_thread(ref count, ref arguments, Levels[(int)threading], out _));
            CallSite.Offer();
        }
        RequireRunning();
    }

    /// <summary>Begins to use an MPI that has been started, whether by this class or by native code.</summary>
    private static void Join()
    {
        if (!Initialized || Finalized || hasLeft)
        {
            throw new InvalidOperationException(Initialized
                ? "MPI has been finalized, and cannot be used or started again."
                : "MPI is not running. Create an MPI.Environment first.");
        }
        Native.Check(MPI_Query_thread(out int level));
        Threading = (Threading)Array.IndexOf(Levels, level);
        IsRunning = true;
        Communicator.AdoptPredefined();

        // MPI_Finalize first deletes the attributes of MPI_COMM_SELF, whoever calls it.
        Native.Check(MPI_Keyval_create(MPI_NULL_COPY_FN, Leave, out int key, 0));
        Native.Check(MPI_Attr_put(MPI_COMM_SELF, key, 0));
        Native.Check(MPI_Keyval_free(ref key));
    }

    private static int Leave(int comm, int key, nint value, nint state)
    {
        Calls.CallPoller.Stop();
        Watcher.Stop();
        (IsRunning, hasLeft) = (false, true);
        return MPI_SUCCESS;
    }

    private static void Stop()
    {
        if (IsRunning)
        {
            Native.Check(MPI_Finalize());
        }
    }

    private static int? RankAttribute(int key) => WorldAttribute(key) is int rank and not MPI_PROC_NULL ? rank : null;

    private static unsafe int? WorldAttribute(int key)
    {
        RequireRunning();
        int* value;
        Native.Check(MPI_Attr_get(MPI_COMM_WORLD, key, (nint)(&value), out int found));
        return found != 0 ? *value : null;
    }
}
