using MPI;
using MPI.Calls;
using static Bench.Twin;

namespace Bench;

internal interface IEcho
{
    IReduce<int> Number(IReduce<int> numbers);

    DistributedArray<double> Array(DistributedArray<double> array);

    [return: Reused]
    DistributedArray<double> ReusedArray([Reused] DistributedArray<double> array);

    [return: Reused]
    IGather<double[]> ReusedValue([Reused] IGather<double[]> values);

    IGather<Particle[]> Records(IGather<Particle[]> particles);

    /// <summary>Makes the server take its part in so many round trips of plain messages.</summary>
    void RoundTrips(IGather<int> count, IGather<int> rounds);
}

internal interface IEchoClient : IEcho
{
    [return: Reused]
    Task<DistributedArray<double>> ReusedArrayAsync(DistributedArray<double> array);
}

/// <summary>Collective calls from rank 0 to rank 1.</summary>
internal sealed class Calls : IEcho
{
    private static readonly DistributedArray<double> Field = new(new double[Large], 0, Large);

    /// <summary>The twin of a call is a round trip of plain messages in C.</summary>
    public static void TimeBlocking(Table table) => Connect(table, (alone, _, echo) =>
    {
        Burst Messages(int count) => rounds =>
        {
            echo.RoundTrips(Values.One(count), Values.One(rounds));
            C("round_trip", count)(rounds);
        };

        alone.Row("call: a number each way", Messages(1), round => echo.Number(Values.One(round)));
        alone.Row("call: 1 MiB each way, into new arrays", Messages(Large), _ => echo.Array(Field));
        alone.Row("call: 1 MiB each way", Messages(Large), _ => echo.ReusedArray(Field));
        alone.Row("call: 1 MiB each way, as a value", Messages(Large), _ => echo.ReusedValue(Values.One(Field.Block)));
        Particle[] particles = [.. Particle.Thousand];
        alone.Row("call: 1,000 records each way", Messages(Particle.Doubles), _ => echo.Records(Values.One(particles)));
    });

    /// <summary>The twin of an awaited call is the blocking one.</summary>
    public static void TimeAwaited(Table table) => Connect(table, (alone, client, echo) =>
    {
        void Row<TResult>(string name, Func<TResult> call, Func<Task>? asTask = null) =>
            alone.Compare(name, Awaits.InPool(rounds => Block(call, rounds)), Awaits.InPool(async rounds =>
            {
                for (int round = 0; round < rounds; round++)
                {
                    await (asTask is null ? client.Start(call).AsTask() : asTask());
                }
            }));

        Row("await: call with a number each way", () => echo.Number(Values.One(1)));
        Row("await: started call with 1 MiB, into new arrays", () => echo.Array(Field));
        Row("await: started call with 1 MiB each way", () => echo.ReusedArray(Field));
        Row("await: call with 1 MiB each way", () => echo.ReusedArray(Field), () => echo.ReusedArrayAsync(Field));
    });

    public IReduce<int> Number(IReduce<int> numbers) => Values.One(numbers.Reduce(Operation<int>.Add, 0));

    public DistributedArray<double> Array(DistributedArray<double> array) => array;

    public DistributedArray<double> ReusedArray(DistributedArray<double> array) => array;

    public IGather<double[]> ReusedValue(IGather<double[]> values) => Values.One(values.Gather()[0]);

    public IGather<Particle[]> Records(IGather<Particle[]> particles) => Values.One(particles.Gather()[0]);

    public void RoundTrips(IGather<int> count, IGather<int> rounds) =>
        C("round_trip", count.Gather()[0])(rounds.Gather()[0]);

    private static Task Block<TResult>(Func<TResult> call, int rounds)
    {
        Table.Repeat(_ => call())(rounds);
        return Task.CompletedTask;
    }

    private static void Connect(Table table, Action<Table, CallClient, IEchoClient> time)
    {
        using var bridge = new Intercommunicator(Communicator.self, 0, World, Peer, 0);
        if (World.Rank == 1)
        {
            new CallServer(bridge).Add<IEcho>(new Calls()).Serve();
            return;
        }
        using var client = new CallClient(bridge);
        time(table with { Timers = Communicator.self }, client, client.Proxy<IEchoClient>("echo"));
    }
}
