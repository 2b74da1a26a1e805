using System.Globalization;

namespace MPI;

/// <summary>
/// A bfloat16 number: the upper half of a <see cref="float"/>. It travels as Dunlin's MPIX_BFLOAT16, which MPI reduces
/// itself. Every result is rounded to the nearest number, and of two to the even one.
/// </summary>
public readonly struct BFloat16 : IEquatable<BFloat16>, IComparable<BFloat16>
{
    private const uint QuietNaN = 0x40_0000;

    private BFloat16(ushort bits) => Bits = bits;

    /// <summary>The sign, 8 bits of exponent and 7 of fraction.</summary>
    public ushort Bits { get; }

    /// <summary>The number that has these <see cref="Bits"/>.</summary>
    public static BFloat16 FromBits(ushort bits) => new(bits);

    /// <summary>The same number, exactly.</summary>
    public static implicit operator float(BFloat16 value) => BitConverter.UInt32BitsToSingle((uint)value.Bits << 16);

    /// <summary>The nearest number.</summary>
    public static explicit operator BFloat16(float value)
    {
        uint bits = BitConverter.SingleToUInt32Bits(value);
        uint rounded = float.IsNaN(value) ? bits | QuietNaN : bits + 0x7fff + ((bits >> 16) & 1);
        return new((ushort)(rounded >> 16));
    }

    /// <summary>The number with the other sign.</summary>
    public static BFloat16 operator -(BFloat16 value) => new((ushort)(value.Bits ^ 0x8000));

    /// <summary>The rounded sum.</summary>
    public static BFloat16 operator +(BFloat16 x, BFloat16 y) => (BFloat16)((float)x + (float)y);

    /// <summary>The rounded difference.</summary>
    public static BFloat16 operator -(BFloat16 x, BFloat16 y) => (BFloat16)((float)x - (float)y);

    /// <summary>The rounded product.</summary>
    public static BFloat16 operator *(BFloat16 x, BFloat16 y) => (BFloat16)((float)x * (float)y);

    /// <summary>The rounded quotient.</summary>
    public static BFloat16 operator /(BFloat16 x, BFloat16 y) => (BFloat16)((float)x / (float)y);

    /// <summary>Compares as floats do.</summary>
    public static bool operator ==(BFloat16 x, BFloat16 y) => (float)x == (float)y;

    /// <summary>Compares as floats do.</summary>
    public static bool operator !=(BFloat16 x, BFloat16 y) => (float)x != (float)y;

    /// <summary>Compares as floats do.</summary>
    public static bool operator <(BFloat16 x, BFloat16 y) => (float)x < (float)y;

    /// <summary>Compares as floats do.</summary>
    public static bool operator >(BFloat16 x, BFloat16 y) => (float)x > (float)y;

    /// <summary>Compares as floats do.</summary>
    public static bool operator <=(BFloat16 x, BFloat16 y) => (float)x <= (float)y;

    /// <summary>Compares as floats do.</summary>
    public static bool operator >=(BFloat16 x, BFloat16 y) => (float)x >= (float)y;

    /// <inheritdoc/>
    public int CompareTo(BFloat16 other) => ((float)this).CompareTo(other);

    /// <inheritdoc/>
    public bool Equals(BFloat16 other) => ((float)this).Equals(other);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is BFloat16 other && Equals(other);

    /// <inheritdoc/>
    public override int GetHashCode() => ((float)this).GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => ((float)this).ToString(CultureInfo.CurrentCulture);
}
