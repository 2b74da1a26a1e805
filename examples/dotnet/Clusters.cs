// Finds clusters in a cloud of points by k-means. Each rank keeps a share of the points.
//
//     dotnet build -c Release -o out -p:RestoreAdditionalProjectSources=/path/to/dunlin/build/packages
//     mpiexec -n 4 dotnet out/Clusters.dll

using MPI;

MPI.Environment.Run(world =>
{
    // An object is serialized; structures and numbers travel as they are.
    Problem problem = world.Rank == 0 ? new("three blobs", [new(0, 0), new(1, 0), new(0, 1)]) : null!;
    world.Broadcast(ref problem, root: 0);

    const int Points = 30_000;
    int[] counts = [.. Enumerable.Range(0, world.Size).Select(rank => (Points + rank) / world.Size)];
    Point[] mine = world.ScatterFromFlattened(world.Rank == 0 ? MakeCloud(Points) : null, counts, root: 0);

    Point[] centres = problem.Guesses;
    var sums = new Sum[centres.Length];
    int[] owners = new int[mine.Length];
    for (bool moved = true; moved;)
    {
        Array.Clear(sums);
        moved = false;
        for (int i = 0; i < mine.Length; i++)
        {
            Point point = mine[i];
            int nearest = centres.Index().MinBy(centre => point.DistanceTo(centre.Item)).Index;
            moved |= owners[i] != nearest;
            owners[i] = nearest;
            sums[nearest] += new Sum(point.X, point.Y, 1);
        }

        // The two reductions overlap. The first is in place, and uses the operator + of Sum.
        Request summing = world.ImmediateAllreduce(sums, sums, Operation<Sum>.Add);
        moved = world.Allreduce(moved, Operation<bool>.LogicalOr);
        summing.Wait();
        centres = [.. sums.Select(sum => new Point(sum.X / sum.Count, sum.Y / sum.Count))];
    }

    if (world.Rank == 0)
    {
        Console.WriteLine($"{problem.Name}: {centres.Length} clusters");
        foreach (var (centre, sum) in centres.Zip(sums))
        {
            Console.WriteLine($"{sum.Count,6} points round ({centre.X:F2}, {centre.Y:F2})");
        }
    }
});

static Point[] MakeCloud(int count)
{
    Point[] blobs = [new(-4, -3), new(6, 1), new(1, 7)];
    var random = new Random(1);
    double Noise() => 4 * (random.NextDouble() - random.NextDouble());
    return [.. Enumerable.Range(0, count).Select(i => new Point(blobs[i % 3].X + Noise(), blobs[i % 3].Y + Noise()))];
}

internal sealed record Problem(string Name, Point[] Guesses);

internal readonly record struct Point(double X, double Y)
{
    public double DistanceTo(Point other) => double.Hypot(X - other.X, Y - other.Y);
}

internal readonly record struct Sum(double X, double Y, long Count)
{
    public static Sum operator +(Sum a, Sum b) => new(a.X + b.X, a.Y + b.Y, a.Count + b.Count);
}
