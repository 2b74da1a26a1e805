using MPI;
using MPI.Calls;

namespace Coupled;

/// <summary>A client, which keeps the temperatures of its block of the fuse.</summary>
internal static class Transport
{
    private const int Length = 240, Lit = 10, Steps = 400;

    public static void Run(Intracommunicator own, IChemistry chemistry)
    {
        long first = DistributedArray.BlockStart(Length, own.Rank, own.Size);
        int cells = (int)(DistributedArray.BlockStart(Length, own.Rank + 1, own.Size) - first);
        double[] block = [.. Enumerable.Range(0, cells).Select(i => first + i < Lit ? 1.2 : 0.2)];

        chemistry.Load(Values.One(cells));
        for (int step = 1; step <= Steps; step++)
        {
            var (temperatures, burnt) = chemistry.React(new(Diffuse(own, block), first, Length));
            block = temperatures.Block;
            if (own.Rank == 0 && step % 100 == 0)
            {
                Console.WriteLine($"step {step}: {burnt.Reduce(Operation<int>.Add, 0)} of {Length} cells have burnt");
            }
        }
    }

    // No heat leaves the fuse.
    private static double[] Diffuse(Intracommunicator own, double[] block)
    {
        (double First, double Last)[] ends = own.Allgather((block[0], block[^1]));
        double before = own.Rank > 0 ? ends[own.Rank - 1].Last : block[0];
        double after = own.Rank + 1 < own.Size ? ends[own.Rank + 1].First : block[^1];
        double[] padded = [before, .. block, after];
        return [.. block.Select((here, i) => here + (0.4 * (padded[i] - (2 * here) + padded[i + 2])))];
    }
}
