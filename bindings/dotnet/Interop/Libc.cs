using System.Runtime.InteropServices;

namespace MPI;

/// <summary>Linux's calls for address space.</summary>
internal static unsafe partial class Libc
{
    public const int ReadAndWrite = 0x1 | 0x2;
    public const int PrivateAnonymousUnreserved = 0x2 | 0x20 | 0x4000;
    public const int HugePages = 14;
    public const int NoHugePages = 15;

    [LibraryImport("libc")]
    public static partial nint mmap(nint address, nuint length, int protection, int flags, int descriptor, nint offset);

    [LibraryImport("libc")]
    public static partial int madvise(void* address, nuint length, int advice);

    [LibraryImport("libc")]
    public static partial int munmap(void* address, nuint length);
}
