using System.Runtime.InteropServices;

namespace MPI;

/// <summary>What .NET lacks of Linux's calls.</summary>
internal static unsafe partial class Libc
{
    public const int ReadAndWrite = 0x1 | 0x2;
    public const int PrivateAnonymousUnreserved = 0x2 | 0x20 | 0x4000;
    public const int HugePages = 14;
    public const int NoHugePages = 15;

    [LibraryImport("libc")]
    public static partial nint mmap(nint address, nuint length, int protection, int flags, int descriptor, nint offset);

    [LibraryImport("libc")]
    public static partial int munmap(void* address, nuint length);

    [LibraryImport("libc")]
    public static partial int usleep(int microseconds);

    /// <summary>For all pages that the memory touches. A kernel that cannot follow the advice ignores it.</summary>
    public static void Advise(byte* start, long length, int advice)
    {
        long lead = (nint)start % System.Environment.SystemPageSize;
        _ = madvise(start - lead, (nuint)(lead + length), advice);
    }

    [LibraryImport("libc")]
    private static partial int madvise(void* address, nuint length, int advice);
}
