using System.Globalization;
using MPI.Calls;

namespace MPI.Tests;

internal interface IPeer
{
    (IGather<int>, IReduce<int>, IScan<int>, IGather<int>, IReduce<int>, IScan<int>) Six(
        IGather<int> a, IReduce<int> b, IScan<int> c, IGather<int> d, IReduce<int> e, IScan<int> f);

    IGather<string> Greet(IGather<string> names);

    DistributedArray<double> Twice(DistributedArray<double> array);

    IGather<int> Refuse();

    void Complain();
}

/// <summary>The C# ranks of tests/call/test_languages.py, which describes the service.</summary>
internal sealed class CallPeer(Intercommunicator bridge) : IPeer
{
    private const int Language = 2;
    private const long Total = 1001;

    public (IGather<int>, IReduce<int>, IScan<int>, IGather<int>, IReduce<int>, IScan<int>) Six(
        IGather<int> a, IReduce<int> b, IScan<int> c, IGather<int> d, IReduce<int> e, IScan<int> f)
    {
        CheckThree(0, a, b, c);
        CheckThree(3, d, e, f);
        return (Make(0), Make(1), Make(2), Make(3), Make(4), Make(5));
    }

    public IGather<string> Greet(IGather<string> names)
    {
        Assert.Equal(Enumerable.Range(0, bridge.RemoteSize).Select(Name), names.Gather());
        return Values.One(Name(bridge.Rank));
    }

    public DistributedArray<double> Twice(DistributedArray<double> array) =>
        array with { Block = [.. array.Block.Select(number => 2 * number)] };

    public IGather<int> Refuse()
    {
        Complain();
        return Values.One(bridge.Rank);
    }

    public void Complain()
    {
        if (bridge.Rank == 1)
        {
            throw new InvalidOperationException("no luck ☘");
        }
    }

    internal static void Meet(string meetings) => Environment.Run(world =>
    {
        var own = (Intracommunicator)world.Split(Language, 0)!;
        foreach (string meeting in meetings.Split(' '))
        {
            int leader = int.Parse(meeting[1..], CultureInfo.InvariantCulture);
            using var bridge = new Intercommunicator(own, 0, world, leader, 0);
            var peer = new CallPeer(bridge);
            if (meeting[0] == 'c')
            {
                peer.CallAll();
            }
            else
            {
                new CallServer(bridge).Add<IPeer>(peer).Serve();
            }
            if (own.Rank == 0)
            {
                Console.WriteLine($"C# {meeting}");
            }
        }
    });

    private static int Mix(int left, int right) => (3 * left) - right;

    private static int Number(int index, int sender, int receiver) =>
        (100 * index) + (10 * sender) + (index < 3 ? 0 : receiver);

    private static string Name(int of) => "größe " + new string('*', of);

    private static void CheckNoLuck(Action call, bool earlier)
    {
        CallFailure failure = Assert.Single(Assert.Throws<CallException>(call).Failures);
        Assert.Equal((true, 1, earlier), (failure.AtServer, failure.Rank, failure.Earlier));
        Assert.EndsWith("no luck ☘", failure.Message);
    }

    private IScatter<int> Make(int index) => index < 3
        ? Values.One(Number(index, bridge.Rank, 0))
        : Values.Each(Enumerable.Range(0, bridge.RemoteSize).Select(receiver => Number(index, bridge.Rank, receiver)));

    private IEnumerable<int> Sent(int index) =>
        Enumerable.Range(0, bridge.RemoteSize).Select(sender => Number(index, sender, bridge.Rank));

    private void CheckThree(int first, IGather<int> a, IReduce<int> b, IScan<int> c)
    {
        Assert.Equal(Sent(first), a.Gather());
        Assert.Equal(Sent(first + 1).Aggregate(7, Mix), b.Reduce(Mix, 7));
        Assert.Equal(Sent(first + 2).Take(bridge.Rank).Aggregate(7, Mix), c.Scan(Mix, 7));
    }

    private void CallAll()
    {
        using var client = new CallClient(bridge);
        IPeer peer = client.Proxy<IPeer>();
        CheckNoLuck(() => peer.Refuse(), earlier: false);

        // The methods of this class check what arrives, whichever side it is on.
        var (a, b, c, d, e, f) = peer.Six(Make(0), Make(1), Make(2), Make(3), Make(4), Make(5));
        Six(a, b, c, d, e, f);
        Greet(peer.Greet(Values.One(Name(bridge.Rank))));

        long first = DistributedArray.BlockStart(Total, bridge.Rank, bridge.Size);
        long end = DistributedArray.BlockStart(Total, bridge.Rank + 1, bridge.Size);
        var array = new DistributedArray<double>([.. Enumerable.Sequence<double>(first, end - 1, 1)], first, Total);
        Assert.Equal(Twice(array).Block, client.Start(() => peer.Twice(array)).Wait().Block);

        peer.Complain();
        CheckNoLuck(client.Stop, earlier: true);
    }
}
