using System.Collections.Immutable;
using System.Numerics;
using System.Runtime.Serialization;
using Model;
using MPI;
using static Published.Check;

[assembly: DeclareType(typeof(Published.Label))]

namespace Published;

internal enum Phase : byte
{
    Solid,
    Gas,
}

internal interface IShape;

internal readonly record struct Point(double X, int Y)
{
    public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);
}

internal sealed record Square(double Side) : IShape;

internal readonly record struct Named(string Name, Phase Phase) : IShape;

internal sealed record Label(string Text);

internal sealed class ByLength : IEqualityComparer<string>
{
    public bool Equals(string? x, string? y) => x?.Length == y?.Length;

    public int GetHashCode(string obj) => obj.Length;
}

internal class Cell(short hidden)
{
    public int Doubled => 2 * hidden;
}

internal sealed class Mesh() : Cell(21)
{
    public Mesh? Itself { get; set; }

    public IShape[] Shapes { get; init; } = [];

    public Dictionary<string, List<Point>> Paths { get; } = new(StringComparer.OrdinalIgnoreCase);

    public Dictionary<Point, Phase?> Phases { get; } = [];

    public HashSet<string> Words { get; } = new(new ByLength());

    public Queue<Named?> Waiting { get; } = [];

    public (double[,] Grid, ImmutableArray<Guid> Ids, BigInteger Large) Rest { get; init; }

    public Account Account { get; } = new();

    [field: NonSerialized]
    public string Cache { get; private set; } = "the sender's";

    [OnDeserialized]
    private void Restore(StreamingContext context) => Cache ??= "restored";
}

internal static class Messages
{
    public static async Task PassAsync(Intracommunicator world)
    {
        int next = (world.Rank + 1) % world.Size, previous = (world.Rank + world.Size - 1) % world.Size;
        Equal($"from {previous}, é", world.Allgather($"from {world.Rank}, é")[previous]);
        Equal(new Point(world.Size, 2 * world.Size), world.Allreduce(new Point(1, 2), Operation<Point>.Add));
        Equal(world.Size, world.Allreduce("x", Operation<string>.Add).Length);
        Equal(world.Size, world.Allreduce(1m, Operation<decimal>.Add));
        Equal(world.Size - 1, world.Allreduce(world.Rank, (x, y) => Math.Max(x, y)));

        Mesh sent = new()
        {
            Shapes = [new Square(2), new Named("n", Phase.Gas)],
            Paths = { ["key"] = [new(1, 2)] },
            Phases = { [new(3, 4)] = Phase.Gas },
            Words = { "four" },
            Rest = (new[,] { { 1.0, 2 }, { 3, 4 } }, [Guid.Empty], BigInteger.Pow(7, 99)),
        };
        sent.Itself = sent;
        sent.Waiting.Enqueue(new Named("first", Phase.Gas));
        sent.Account.Book(1.5m);
        Request send = world.ImmediateSend(sent, next, 0);
        Mesh mesh = world.Receive<Mesh>(previous, 0);
        await send;
        Equal((42, mesh, "restored", 1.5m), (mesh.Doubled, mesh.Itself, mesh.Cache, mesh.Account.Balance));
        Equal((sent.Shapes[0], sent.Shapes[1]), (mesh.Shapes[0], mesh.Shapes[1]));
        Equal((new(1, 2), Phase.Gas), (mesh.Paths["KEY"][0], mesh.Phases[new(3, 4)]));
        Equal(true, mesh.Words.Contains("five"));
        Equal((3, Guid.Empty, sent.Rest.Large), (mesh.Rest.Grid[1, 0], mesh.Rest.Ids[0], mesh.Rest.Large));
        Equal(sent.Waiting.Peek(), mesh.Waiting.Peek());

#pragma warning disable DUNLIN001 // Label is declared above.
        Equal(new Label("any"), world.Allgather<object>(new Label("any"))[previous]);
        if (AppContext.TryGetSwitch("MPI.DeclaredTypesOnly", out _))
        {
            Equal(true, WhyRefused(() => world.Send<object>(new Version(1, 2), next, 1)).Contains("not declared"));
        }
#pragma warning restore DUNLIN001

        bool hasEnded = false;
        Action<int> action = async _ =>
        {
            await Task.Delay(10);
            hasEnded = true;
        };
        Request receive = world.ImmediateReceive(previous, 2, action);
        world.Send(0, next, 2);
        receive.Wait();
        Equal(true, hasEnded);
    }

    private static string WhyRefused(Action send)
    {
        try
        {
            send();
            return "it was sent";
        }
        catch (SerializationException refusal)
        {
            return refusal.Message;
        }
    }
}
