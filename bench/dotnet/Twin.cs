using System.Runtime.InteropServices;
using MPI;

namespace Bench;

/// <summary>The functions of twins.c, and the buffers that they share with the rows in C#.</summary>
internal static unsafe class Twin
{
    /// <summary>The doubles in 1 MiB.</summary>
    public const int Large = 1 << 17;

    public static double[] Sent { get; } = GC.AllocateArray<double>(2 * Large, pinned: true);

    public static double[] Received { get; } = GC.AllocateArray<double>(2 * Large, pinned: true);

    public static nint Library { get; set; }

    public static Intracommunicator World => Communicator.world;

    public static int Peer => 1 - World.Rank;

    /// <summary>A function of twins.c that works on so many doubles.</summary>
    public static Burst C(string name, int count = 1, nint window = 0, nint file = 0)
    {
        nint function = NativeLibrary.GetExport(Library, name);
        var operands = new Operands(Address(Sent), Address(Received), window, file, count, World.Rank);
        return rounds =>
        {
            Operands on = operands;
            ((delegate* unmanaged<Operands*, int, void>)function)(&on, rounds);
        };
    }

    private static nint Address(double[] pinned) => Marshal.UnsafeAddrOfPinnedArrayElement(pinned, 0);

    private readonly record struct Operands(nint Send, nint Receive, nint Window, nint File, int Count, int Rank);
}
