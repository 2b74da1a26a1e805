using System.Numerics;
using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>Numbers objects by their identity, from 0, in the order in which they are first met.</summary>
/// <remarks>An open table of numbers, at most half full.</remarks>
internal sealed class ObjectNumbers
{
    private const int FirstCapacity = 16;

    // One more than an object's number, or 0. The hash codes spare a larger table from visiting the objects again.
    private int[] table = new int[2 * FirstCapacity];
    private (object? Value, int Hash)[] objects = new (object?, int)[FirstCapacity];
    private int mask = (2 * FirstCapacity) - 1;
    private int count;

    /// <summary>Gives whether the object is new.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public bool Add(object value, out int number)
    {
        int hash = RuntimeHelpers.GetHashCode(value);
        int place = Home(hash);
        for (; (number = table[place] - 1) >= 0; place = (place + 1) & mask)
        {
            if (objects[number].Value == value)
            {
                return false;
            }
        }
        number = count++;
        objects[number] = (value, hash);
        table[place] = count;
        if (2 * count > mask)
        {
            Resize(checked(4 * count));
        }
        return true;
    }

    /// <summary>Sizes the table for as many objects as it had, so that a short message clears a short table.</summary>
    public void Clear()
    {
        table.AsSpan(0, mask + 1).Clear();
        objects.AsSpan(0, count).Clear();
        mask = Math.Min(mask, (int)BitOperations.RoundUpToPowerOf2(4 * (uint)Math.Max(count, FirstCapacity)) - 1);
        count = 0;
    }

    // Hash codes have 26 bits, which the multiplication spreads over a table of any size.
    private int Home(int hash) => (int)(((ulong)hash * 0x9e37_79b9_7f4a_7c15) >> 32) & mask;

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Resize(int size)
    {
        if (size > table.Length)
        {
            table = new int[size];
            Array.Resize(ref objects, size / 2);
        }
        else
        {
            table.AsSpan(0, mask + 1).Clear();
        }
        mask = size - 1;
        for (int number = 0; number < count; number++)
        {
            int place = Home(objects[number].Hash);
            while (table[place] != 0)
            {
                place = (place + 1) & mask;
            }
            table[place] = number + 1;
        }
    }
}
