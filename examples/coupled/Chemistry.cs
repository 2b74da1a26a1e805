using MPI;
using MPI.Calls;

namespace Coupled;

/// <summary>The service. It is the one that chemistry.h declares, so either language can play either part.</summary>
internal interface IChemistry
{
    /// <summary>The clients' numbers of cells add up to the length of the fuse.</summary>
    void Load(IReduce<int> cells);

    (DistributedArray<double> Temperatures, IReduce<int> Burnt) React(DistributedArray<double> temperatures);
}

/// <summary>A server, which keeps the fuel of its block of the fuse.</summary>
internal sealed class Chemistry(int rank, int size) : IChemistry
{
    private double[] fuel = [];

    public void Load(IReduce<int> cells)
    {
        int total = cells.Reduce(Operation<int>.Add, 0);
        long first = DistributedArray.BlockStart(total, rank, size);
        fuel = new double[DistributedArray.BlockStart(total, rank + 1, size) - first];
        Array.Fill(fuel, 1);
    }

    /// <summary>Fuel burns at Arrhenius's rate, and turns into heat.</summary>
    public (DistributedArray<double> Temperatures, IReduce<int> Burnt) React(DistributedArray<double> temperatures)
    {
        double[] block = temperatures.Block;
        for (int i = 0; i < block.Length; i++)
        {
            ArgumentOutOfRangeException.ThrowIfNegativeOrZero(block[i]);
            double left = fuel[i] * Math.Exp(-50 * Math.Exp(-4 / block[i]));
            block[i] += fuel[i] - left;
            fuel[i] = left;
        }
        return (temperatures, Values.One(fuel.Count(left => left < 0.5)));
    }
}
