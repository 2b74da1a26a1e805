using System.Collections.Concurrent;
using MPI.Calls;

namespace MPI.Trimming;

// What Calls/Stubs.cs makes at run time in other programs.
public static partial class Declarations
{
    /// <summary>Declares a service, with a function that makes its proxy.</summary>
    public static void Service<TService>(Func<Func<string, object?[], object?>, TService> newProxy)
        where TService : class
    {
        Value<object>();
        Table<Stubs.NewProxy>.Entries[typeof(TService)] = call => newProxy(call);
    }

    /// <summary>Declares the type of an argument or a result.</summary>
    public static void Value<T>() => Table<Kit>.Entries[typeof(T)] = new Kit<T>();

    /// <summary>Declares the element of a distributed array.</summary>
    public static void DistributedArray<T>()
        where T : unmanaged => Table<ArrayKit>.Entries[typeof(T)] = new ArrayKit<T>();

    internal static TStub StubOf<TStub>(Type type) =>
        Table<TStub>.Entries.TryGetValue(type, out TStub? stub) ? stub : throw Missing(type);

    private static class Table<TStub>
    {
        public static readonly ConcurrentDictionary<Type, TStub> Entries = new();
    }
}
