using MPI;

namespace Bench;

/// <summary>The serializer, by the shape of what it is given.</summary>
internal static class Shapes
{
    public static void Time(Table table)
    {
        // The twin broadcasts about as many doubles as the message has the size of.
        void Row<T>(string name, int doubles, T value) => table.Row(
            $"serializer: {name}", Twin.C("broadcast", doubles), round =>
            {
                T copy = value;
                Communicator.world.Broadcast(ref copy, round % 2);
            });

        int[] thousand = [.. Enumerable.Range(0, 1000)];
        Row("1,000 strings", 2000, Array.ConvertAll(thousand, i => $"the string {i}"));
        Row("a string of 2^20 letters", 1 << 17, new string('x', 1 << 20));
        Row("1,000 arrays of 10", 10_000, Array.ConvertAll(thousand, _ => new double[10]));
        Row("a dictionary of 1,000", 2000, thousand.ToDictionary(i => $"key {i}", i => (double)i));
        Row("1,000 dictionaries of 1", 2000, Array.ConvertAll(thousand, i => new Dictionary<int, int> { [i] = i }));
        Row("a chain of 1,000", 600, thousand.Aggregate((Link?)null, (next, i) => new(i, next)));
    }

    private sealed record Link(int Value, Link? Next);
}
