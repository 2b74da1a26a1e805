using System.Runtime.InteropServices;
using System.Text;

namespace MPI.Calls;

/// <summary>dunlin/call.h, which holds the whole protocol.</summary>
internal static unsafe partial class Library
{
    public const long Varying = -1;
    private const string Name = "libdunlin_call.so.1";

    public enum Kind { Gather = 1, Reduce, Scan, Array, Any }

    public enum Form { One, Each, Block, Failed }

    [LibraryImport(Name)]
    public static partial void dunlin_failure_free(Failure* failure);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_fail_with(byte* message);

    [LibraryImport(Name)]
    public static partial void dunlin_received_free(Received* received);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_serve(nint intercomm, int serviceCount, Service* services);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_return(Invocation* call, Value* results);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_connect(nint intercomm, out nint client);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_bind(nint client, in Service service, out nint proxy);

    [LibraryImport(Name)]
    public static partial Failure* dunlin_call(nint proxy, int method, Value* arguments, Received* results);

    [LibraryImport(Name)]
    public static partial nint dunlin_start(nint proxy, int method, Value* arguments);

    [LibraryImport(Name)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static partial bool dunlin_test(nint pending);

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

    public struct Value
    {
        public Form Form;
        public byte* Data;
        public long Count;
        public long* Counts;
        public long First, Total;
        public nint Part, Steps;
        public bool IsKept;
        public nint Release, Owner;
    }

    public struct Received
    {
        public byte* Data;
        public long Capacity;
        public long* Counts;
        public long Count;
        public int Values;
        public long First, Total;
        public nint Memory, MemorySize, Part, Steps;
    }

    public struct Parameter
    {
        public Kind Kind;
        public nint Type;
        public long Count;
        public nint Op, Start;
        public byte* Encoding, Schema;
        public int Order;
        public nint Choose, Allocate, Context;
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

/// <summary>Native memory for what one call of the library reads.</summary>
internal sealed unsafe class Arena : IDisposable
{
    private readonly List<MessageBuffer> buffers = [];

    public MessageBuffer NewBuffer(long length = 0)
    {
        buffers.Add(new(length));
        return buffers[^1];
    }

    public T* New<T>(int count) where T : unmanaged => (T*)NewBuffer((long)count * sizeof(T)).Start;

    public T* Copy<T>(T[] items) where T : unmanaged
    {
        T* copy = New<T>(items.Length);
        items.CopyTo(new Span<T>(copy, items.Length));
        return copy;
    }

    public byte* Text(string? text) => text is null ? null : Copy(Encoding.UTF8.GetBytes(text + '\0'));

    public void Dispose() => buffers.ForEach(buffer => buffer.Dispose());
}
