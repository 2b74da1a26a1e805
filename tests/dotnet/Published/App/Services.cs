using MPI;
using MPI.Calls;
using static Published.Check;

namespace Published;

internal interface IResettable
{
    void Reset(IGather<Mesh> meshes);
}

internal interface ISolver : IResettable
{
    (IReduce<double> Energy, IGather<Sample> Samples) Step(IReduce<Point> shift, IGather<string[]> notes);

    Task<DistributedArray<float>> NegateAsync(DistributedArray<float> field, CancellationToken token);
}

internal sealed record Sample(string Name, double[,] Values, Point Place);

internal static class Services
{
    /// <summary>Each rank in turn serves all the others.</summary>
    public static async Task CallAndServeAsync(Intracommunicator world)
    {
        for (int server = 0; server < world.Size; server++)
        {
            bool serves = world.Rank == server;
            using var own = (Intracommunicator)world.Split(serves ? 0 : 1, 0)!;
            using var bridge = new Intercommunicator(own, 0, world, serves ? (server == 0 ? 1 : 0) : server, 0);
            if (serves)
            {
                new CallServer(bridge).Add<ISolver>(new Solver()).Serve();
            }
            else
            {
                await CallAsync(bridge);
            }
        }
    }

    private static async Task CallAsync(Intercommunicator bridge)
    {
        using var client = new CallClient(bridge);
        ISolver solver = client.Proxy<ISolver>();
        solver.Reset(Values.One(new Mesh()));
        var (energy, samples) = solver.Step(Values.One(new Point(0.5, 1)), Values.One<string[]>(["a", "é"]));
        Equal(42.0 * bridge.Size, energy.Reduce(Operation<double>.Add, 0));
        Sample sample = samples.Gather()[0];
        Equal(("é", 2, new(0.5 * bridge.Size, bridge.Size)), (sample.Name, sample.Values[0, 1], sample.Place));

        DistributedArray<float> field = new([bridge.Rank + 1], bridge.Rank, bridge.Size);
        Equal(-1 - bridge.Rank, (await solver.NegateAsync(field, CancellationToken.None)).Block[0]);
        client.Stop();
    }

    private sealed class Solver : ISolver
    {
        private double energy;

        public async void Reset(IGather<Mesh> meshes)
        {
            int sum = meshes.Gather().Sum(mesh => mesh.Doubled);
            await Task.Delay(10);
            energy = sum;
        }

        public (IReduce<double> Energy, IGather<Sample> Samples) Step(IReduce<Point> shift, IGather<string[]> notes)
        {
            Sample sample = new(notes.Gather()[0][1], new[,] { { 1.0, 2 } }, shift.Reduce((x, y) => x + y, default));
            return (Values.One(energy), Values.One(sample));
        }

        public Task<DistributedArray<float>> NegateAsync(DistributedArray<float> field, CancellationToken token) =>
            Task.FromResult(field with { Block = [.. field.Block.Select(value => -value)] });
    }
}
