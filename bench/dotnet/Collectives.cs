using MPI;
using static Bench.Twin;

namespace Bench;

/// <summary>Collectives. The twin of every reduction is MPI's own sum, and roots take turns.</summary>
internal static class Collectives
{
    public static void Time(Table table)
    {
        table.Row("Barrier", C("barrier"), _ => World.Barrier());
        table.Row("Clone and Dispose", C("duplicate"), _ => ((Communicator)World.Clone()).Dispose());
        TimeValues(table);
        TimeSpans(table, "8 B", 1);
        TimeSpans(table, "1 MiB", Large);
        TimeObjects(table);
    }

    private static void TimeValues(Table table)
    {
        double value = 0;
        double[] two = [0, 0];
        table.Row("Broadcast: a value", C("broadcast"), round => World.Broadcast(ref value, round % 2));
        table.Row("Gather: a value", C("gather"), round => World.Gather(value, round % 2));
        table.Row("Scatter: a value", C("scatter"), round => World.Scatter(two, round % 2));
        table.Row("Allgather: a value", C("allgather"), _ => World.Allgather(value));
        table.Row("Scan: a value", C("scan"), _ => World.Scan(value, Operation<double>.Add));
        table.Row("Allreduce: a value", C("allreduce"), _ => World.Allreduce(value, Operation<double>.Add));
        table.Row("Allreduce: a struct, with a lambda", C("allreduce", 2), _ =>
            World.Allreduce((Value: value, World.Rank), (x, y) => x.Value <= y.Value ? x : y));
    }

    private static void TimeSpans(Table table, string size, int count)
    {
        Memory<double> sent = Sent.AsMemory(0, count), received = Received.AsMemory(0, count);
        double[] array = new double[count];
        int[] counts = [count, count];
        double weight = count;
        table.Row($"Broadcast: {size}", C("broadcast", count), round => World.Broadcast(received.Span, round % 2));
        table.Row($"Allgather: {size}", C("allgather", count), _ => World.Allgather<double>(sent.Span, Received));
        table.Row($"Alltoall: {size}", C("alltoall", count), _ =>
            World.Alltoall<double>(Sent.AsSpan(0, 2 * count), Received));
        table.Row($"Alltoall: {size}, with counts", C("alltoallv", count), _ =>
            World.Alltoall<double>(Sent, counts, Received, counts));
        table.Row($"Allreduce: {size}", C("allreduce", count), _ =>
            World.Allreduce(sent.Span, received.Span, Operation<double>.Add));
        table.Row($"Allreduce: {size}, into a new array", C("allreduce", count), _ =>
            World.Allreduce(array, Operation<double>.Add));
        table.Row($"Allreduce: {size}, with a lambda", C("allreduce", count), _ =>
            World.Allreduce<double>(sent.Span, received.Span, (x, y) => x + y));
        table.Row($"Allreduce: {size}, with a closure", C("allreduce", count), _ =>
            World.Allreduce<double>(sent.Span, received.Span, (x, y) => Math.Min(x + y, weight)));
        table.Row($"ImmediateAllreduce: {size}", C("iallreduce", count), _ =>
            World.ImmediateAllreduce(sent, received, Operation<double>.Add).Wait());
    }

    private static void TimeObjects(Table table)
    {
        const string Text = "a string of 24 letters..";
        table.Row("Broadcast: a string", C("broadcast", 3), round => Broadcast(Text, round));
        table.Row("Broadcast: 1,000 objects", C("broadcast", Particle.Doubles), round =>
            Broadcast(Particle.Thousand, round));
        table.Row("Broadcast: an array of arrays of 1 MiB", C("broadcast", Large), round =>
            Broadcast(Messages.Rows, round));
        table.Row("Allgather: a string", C("allgather", 3), _ => World.Allgather(Text));
        table.Row("Allgather: an array of arrays of 1 MiB", C("allgather", Large), _ =>
            World.Allgather<double[][]>(Messages.Rows));
        table.Row("Allreduce: a string", C("allreduce", 3), _ => World.Allreduce(Text, Operation<string>.Add));
    }

    private static void Broadcast<T>(T value, int round) => World.Broadcast(ref value, round % 2);
}
