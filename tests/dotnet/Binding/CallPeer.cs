using System.Globalization;
using MPI.Calls;

namespace MPI.Tests;

internal readonly record struct Point(int Id, double X);

internal sealed record Sample(string Name, bool Valid, Point Origin, string[] Tags, double[,] Stress);

internal interface IPeer
{
    (IGather<int>, IReduce<int>, IScan<int>, IGather<int>, IReduce<int>, IScan<int>) Six(
        IGather<int> a, IReduce<int> b, IScan<int> c, IGather<int> d, IReduce<int> e, IScan<int> f);

    IGather<string> Greet(IGather<string> names);

    IGather<string[]> Words(IGather<string[]> words);

    IGather<double[,]> Matrix(IGather<double[,]> matrices);

    IGather<Point[]> Points(IGather<Point[]> points);

    IGather<Sample> Sample(IGather<Sample> samples);

    DistributedArray<double> Twice(DistributedArray<double> array);

    DistributedArray<double> Box(DistributedArray<double> grid);

    DistributedArray<double> Cyclic(DistributedArray<double> grid);

    DistributedArray<double> Listed(DistributedArray<double> grid);

    IGather<int> Linger();

    IGather<int> Refuse();

    void Complain();
}

/// <summary>The C# ranks of tests/call/languages.py, which describes the service.</summary>
internal sealed class CallPeer(Intercommunicator bridge) : IPeer
{
    private const int Language = 2;
    private const long Total = 1001;
    private const int Rows = 7, Columns = 5;

    private readonly CallServer server = new(bridge);

    private IEnumerable<int> Senders => Enumerable.Range(0, bridge.RemoteSize);

    private ArrayPart EvenRows => ArrayPart.Of(Axis.Even(Rows, bridge.Rank, bridge.Size), Axis.Whole(Columns));

    private ArrayPart DealtColumns =>
        ArrayPart.Of(ArrayOrder.ColumnMajor, Axis.Whole(Rows), Axis.Cyclic(Columns, 1, bridge.Rank, bridge.Size));

    private ArrayPart DealtPairs => ArrayPart.List([Rows, Columns], [.. Dealt(run: 2)]);

    public (IGather<int>, IReduce<int>, IScan<int>, IGather<int>, IReduce<int>, IScan<int>) Six(
        IGather<int> a, IReduce<int> b, IScan<int> c, IGather<int> d, IReduce<int> e, IScan<int> f)
    {
        CheckThree(0, a, b, c);
        CheckThree(3, d, e, f);
        return (Make(0), Make(1), Make(2), Make(3), Make(4), Make(5));
    }

    public IGather<string> Greet(IGather<string> names) => Exchange(names, Name);

    public IGather<string[]> Words(IGather<string[]> words) => Exchange(words, WordsOf);

    public IGather<double[,]> Matrix(IGather<double[,]> matrices) => Exchange(matrices, MatrixOf);

    public IGather<Point[]> Points(IGather<Point[]> points) => Exchange(points, PointsOf);

    public IGather<Sample> Sample(IGather<Sample> samples)
    {
        static object[] Fields(Sample each) => [each.Name, each.Valid, each.Origin, each.Tags, each.Stress];
        Assert.Equal(Senders.Select(SampleOf).Select(Fields), samples.Gather().Select(Fields));
        return Values.One(SampleOf(bridge.Rank));
    }

    public DistributedArray<double> Box(DistributedArray<double> grid) => Double(grid, EvenRows);

    public DistributedArray<double> Cyclic(DistributedArray<double> grid) => Double(grid, DealtColumns);

    public DistributedArray<double> Listed(DistributedArray<double> grid) => Double(grid, DealtPairs);

    public IGather<int> Linger()
    {
        while (!server.IsCallCancelled)
        {
            Thread.Sleep(1);
        }
        return Values.One(bridge.Rank);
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
                peer.server.Add<IPeer>(peer)
                    .Choose(nameof(Cyclic), _ => peer.DealtColumns)
                    .Choose(nameof(Listed), _ => peer.DealtPairs)
                    .Serve();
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

    private static string[] WordsOf(int rank) => [.. Enumerable.Range(0, rank + 1).Select(Name)];

    private static double[,] MatrixOf(int rank)
    {
        double[,] matrix = new double[rank + 1, 3];
        for (int n = 0; n < matrix.Length; n++)
        {
            matrix[n / 3, n % 3] = (100 * rank) + (10 * (n / 3)) + (n % 3);
        }
        return matrix;
    }

    private static Point[] PointsOf(int rank) =>
        [.. Enumerable.Range(0, rank).Select(k => new Point((10 * rank) + k, k + 0.5))];

    private static Sample SampleOf(int rank) =>
        new(Name(rank), rank % 2 == 1, new(rank, 0.25), WordsOf(rank), MatrixOf(rank));

    private static DistributedArray<double> Grid(ArrayPart part, double factor)
    {
        IEnumerable<long[]> places = Enumerable.Range(0, (int)part.Count).Select(n => part.IndicesAt(n));
        return new([.. places.Select(at => factor * ((100 * at[0]) + at[1]))], part);
    }

    private static DistributedArray<double> Double(DistributedArray<double> grid, ArrayPart expected)
    {
        Assert.Equal(Grid(expected, 1).Block, grid.Block);
        return Grid(grid.Part, 2);
    }

    private static void CheckDoubled(Func<DistributedArray<double>, DistributedArray<double>> call, ArrayPart part) =>
        Assert.Equal(Grid(part, 2).Block, call(Grid(part, 1)).Block);

    private static void CheckNoLuck(Action call, bool earlier)
    {
        CallFailure failure = Coupling.FailureOf(call);
        Assert.Equal((true, 1, earlier), (failure.AtServer, failure.Rank, failure.Earlier));
        Assert.Contains("no luck ☘", failure.Message);
    }

    private IEnumerable<long> Dealt(int run) =>
        Enumerable.Sequence(0L, (Rows * Columns) - 1, 1).Where(n => n / run % bridge.Size == bridge.Rank);

    private IScatter<T> Exchange<T>(IGather<T> arrived, Func<int, T> valueOf)
    {
        Assert.Equal(Senders.Select(valueOf), arrived.Gather());
        return Values.One(valueOf(bridge.Rank));
    }

    private IScatter<int> Make(int index) => index < 3
        ? Values.One(Number(index, bridge.Rank, 0))
        : Values.Each(Senders.Select(receiver => Number(index, bridge.Rank, receiver)));

    private IEnumerable<int> Sent(int index) =>
        Senders.Select(sender => Number(index, sender, bridge.Rank));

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
        Words(peer.Words(Values.One(WordsOf(bridge.Rank))));
        Matrix(peer.Matrix(Values.One(MatrixOf(bridge.Rank))));
        Points(peer.Points(Values.One(PointsOf(bridge.Rank))));
        Sample(peer.Sample(Values.One(SampleOf(bridge.Rank))));

        long first = DistributedArray.BlockStart(Total, bridge.Rank, bridge.Size);
        long end = DistributedArray.BlockStart(Total, bridge.Rank + 1, bridge.Size);
        var array = new DistributedArray<double>([.. Enumerable.Sequence<double>(first, end - 1, 1)], first, Total);
        Assert.Equal(Twice(array).Block, client.Start(() => peer.Twice(array)).Wait().Block);

        CheckDoubled(peer.Box, ArrayPart.Of(Axis.Whole(Rows), Axis.Even(Columns, bridge.Rank, bridge.Size)));
        CheckDoubled(peer.Cyclic, ArrayPart.Of(Axis.Cyclic(Rows, 2, bridge.Rank, bridge.Size), Axis.Whole(Columns)));
        CheckDoubled(peer.Listed, ArrayPart.List([Rows, Columns], [.. Dealt(run: 1).Reverse()]));
        CheckTimeLimit(client, peer);

        peer.Complain();
        CheckNoLuck(client.Stop, earlier: true);
    }

    private void CheckTimeLimit(CallClient client, IPeer peer)
    {
        client.TimeLimit = bridge.Rank == 0 ? TimeSpan.FromSeconds(0.02) : null;
        Exception? error = Record.Exception(peer.Linger);
        if (error is not null || bridge.Rank == 0)
        {
            Assert.Equal(FailureCause.TimedOut, Assert.IsType<CallException>(error).Failures[0].Cause);
        }
        client.TimeLimit = null;
    }
}
