using System.Runtime.InteropServices;

namespace MPI.Calls;

/// <summary>dunlin/call.h, which holds the whole protocol.</summary>
internal static unsafe partial class Library
{
    public const long Varying = -1;
    private const string Name = "libdunlin_call.so.2";

    public enum Kind { Gather = 1, Reduce, Scan, Array, Any }

    public enum Form { One, Each, Block, Failed, Part }

    [LibraryImport(Name)]
    public static partial void dunlin_failure_free(Failure* failure);

    [LibraryImport(Name, StringMarshalling = StringMarshalling.Utf8)]
    public static partial Failure* dunlin_fail_with(string message);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_part_new(int dimensions, Axis* axes, ArrayOrder order, out Part* part);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_part_new_list(
        int dimensions, long* shape, ArrayOrder order, long count, long* indices, out Part* part);

    [LibraryImport(Name)]
    public static partial Part* dunlin_part_share(Part* part);

    [LibraryImport(Name)]
    public static partial void dunlin_part_free(Part* part);

    [LibraryImport(Name)]
    public static partial void dunlin_received_free(Received* received);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_serve(nint intercomm, int serviceCount, Service* services);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_return(Invocation* call, Value* results);

    [LibraryImport(Name)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static partial bool dunlin_cancelled(Invocation* call);

    [LibraryImport(Name)]
    public static partial void dunlin_choose_again(Invocation* call);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_connect(nint intercomm, out nint client);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_bind(nint client, in Service service, out nint proxy);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_want(nint proxy, int method, int result, Part* part);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_set_time_limit(nint client, double seconds);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_call(nint proxy, int method, Value* arguments, Received* results);

    [LibraryImport(Name)]
    public static partial nint dunlin_start(nint proxy, int method, Value* arguments);

    [LibraryImport(Name)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static partial bool dunlin_test(nint pending);

    [LibraryImport(Name)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static partial bool dunlin_test_for(nint pending, double seconds);

    [LibraryImport(Name)]
    public static partial void dunlin_cancel(nint pending);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_wait(nint pending, Received* results);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_stop(nint client);

#pragma warning disable CS0649 // The library fills these fields.
    public struct Failure
    {
        public FailureCause Cause;
        public int AtServer, Rank;
        public bool Earlier;
        public nint Method, Message, Text;
        public Failure* Next;
    }

    public struct Part
    {
        public int Dimensions;
        public ArrayOrder Order;
        public Axis* Axes;
        public long Count;
        public long* Indices;
    }

    public struct Value
    {
        public Form Form;
        public byte* Data;
        public long Count;
        public long* Counts;
        public long First, Total;
        public Part* Part;
        public long* Steps;
        public bool IsKept;
        public delegate* unmanaged<nint, void> Release;
        public nint Owner;
    }

    public struct Received
    {
        public byte* Data;
        public long Capacity;
        public long* Counts;
        public long Count;
        public int Values;
        public long First, Total;
        public nint Memory, MemorySize;
        public Part* Part;
        public long* Steps;
    }

    public struct Parameter
    {
        public Kind Kind;
        public nint Type;
        public long Count;
        public nint Op, Start;
        public byte* Encoding, Schema;
        public ArrayOrder Order;
        public delegate* unmanaged<nint, int, long*, int, int, Part**, Failure*> Choose;
        public delegate* unmanaged<nint, Received*, int, long, void*> Allocate;
        public nint Context, Filled;
    }

    public struct Invocation
    {
        public Received* Arguments;
        public nint State;
        public int Method, Rank, Servers, Clients;
    }

    public struct Method
    {
        public byte* Name;
        public int ArgumentCount;
        public Parameter* Arguments;
        public int ResultCount;
        public Parameter* Results;
        public delegate* unmanaged<Invocation*, Failure*> Run;
    }

    public struct Service
    {
        public byte* Name;
        public int MethodCount;
        public Method* Methods;
        public nint State;
    }
#pragma warning restore CS0649
}
