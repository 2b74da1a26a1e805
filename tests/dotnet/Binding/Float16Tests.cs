using System.Runtime.InteropServices;

namespace MPI.Tests;

public class Float16Tests
{
    [Fact]
    public void MpiReducesEveryHalfAsDotNetDoes() => ReducesEveryNumber<Half>(value => (float)value);

    [Fact]
    public void MpiReducesEveryBFloat16AsItsOperatorsDo() => ReducesEveryNumber<BFloat16>(value => value);

    [Theory]
    [InlineData(0x3f80_8000u, 0x3f80)] // a tie, down to even
    [InlineData(0x3f81_8000u, 0x3f82)] // a tie, up to even
    [InlineData(0xbf80_8001u, 0xbf81)]
    [InlineData(0x0000_8001u, 0x0001)] // the least subnormal
    [InlineData(0x7f7f_ffffu, 0x7f80)] // too large
    [InlineData(0x7fff_ffffu, 0x7fff)] // a NaN stays one
    public void AFloatRoundsToTheNearestBFloat16(uint bits, ushort expected) =>
        Assert.Equal(expected, ((BFloat16)BitConverter.UInt32BitsToSingle(bits)).Bits);

    [Fact]
    public void BFloat16CalculatesAndComparesAsANumber()
    {
        BFloat16 one = BFloat16.FromBits(0x3f80), three = (BFloat16)3f, nan = (BFloat16)float.NaN;
        Assert.Equal(0x3eab, (one / three).Bits);
        Assert.Equal("2", (-(one - three)).ToString());
        Assert.True(one <= three && three >= one && one != three && one.CompareTo(three) < 0);
        Assert.True(nan.Equals((object)(-nan)) && !(nan == -nan));
        Assert.Single(new HashSet<BFloat16> { default, -default(BFloat16) });
    }

    // Rank 1 gets the result of one operation, so their order does not matter.
    private static void ReducesEveryNumber<T>(Func<T, float> widen)
        where T : unmanaged
    {
        static T[] NumbersOf(int rank) => MemoryMarshal.Cast<ushort, T>(
            Enumerable.Range(0, 1 << 16).Select(i => (ushort)(i * ((rank * 40502) + 1))).ToArray()).ToArray();

        foreach (var op in new[] { Operation<T>.Add, Operation<T>.Multiply, Operation<T>.Min, Operation<T>.Max })
        {
            Assert.NotEqual(Unsafe.MPI_OP_NULL, Operation<T>.GetPredefinedOperation(op));
            T[] result = new T[1 << 16];
            World.Scan(NumbersOf(Rank), result.AsSpan(), op);
            if (Rank == 1)
            {
                float Expected(T x, T y) => float.IsNaN(widen(y)) ? float.NaN : widen(op(x, y));
                Assert.Equal(NumbersOf(0).Zip(NumbersOf(1), Expected), result.Select(widen));
            }
        }
    }
}
