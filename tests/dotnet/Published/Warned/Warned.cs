using MPI;
using MPI.Calls;

namespace Warned;

// A line that ends in a comment must get a warning with those words, and no other line may get any.
internal static class Cases
{
    public static void Send<T, TNumber>(Intercommunicator comm, T anything, TNumber number)
        where TNumber : unmanaged
    {
        comm.Send(number, 0, 0);
        comm.Send(new Plain(1), 0, 0);
        comm.Receive<(string, List<int[]>, Tree<string>)>(0, 0);
        comm.Send(anything, 0, 0); // 'T' is a type parameter
        comm.Send(new { Name = "" }, 0, 0); // anonymous type
        comm.Receive<Hidden>(0, 0); // make it internal
        comm.Receive<Captures>(0, 0); // an 'object' may be of any type
        comm.Receive<IList<int>>(0, 0); // may be of any class
        comm.Receive<Uri[]>(0, 0); // 'System.Uri' travels only
        comm.Receive<Tally>(0, 0); // derives from the runtime's
        comm.Receive<IUnknown>(0, 0); // no class here
        comm.Receive<Growing<int>>(0, 0); // nested too deeply
        DatatypeCache.GetDatatype(typeof(Guid));
        DatatypeCache.GetDatatype(number.GetType()); // use typeof
    }

    public static void Call(CallClient client, CallServer server, IOpen open)
    {
        client.Proxy<IHidden>(); // make it internal
        client.Proxy<IWithProperty>(); // without properties
        server.Add(open); // an 'object' may be of any type
    }

    internal interface IUnknown;

    internal interface IOpen
    {
        void Put(IGather<object> values);
    }

    internal interface IWithProperty
    {
        int Count { get; }
    }

    private interface IHidden;

    internal sealed record Tree<T>(T Value, Tree<T>[] Children, [field: NonSerialized] Action Changed);

    internal sealed record Growing<T>(Growing<List<T>> Next);

    internal sealed class Tally : Dictionary<string, int>;

    internal sealed class Captures(object state)
    {
        public override string? ToString() => state.ToString();
    }

    private readonly record struct Plain(int Value);

    private sealed record Hidden(string Text);
}
