using System.Runtime.InteropServices;

namespace MPI;

// One-sided communication.
internal static unsafe partial class Native
{
    [LibraryImport(Library)]
    public static partial int MPI_Win_allocate(
        nint size, int dispUnit, nint info, nint comm, out void* baseptr, out nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_allocate_shared(
        nint size, int dispUnit, nint info, nint comm, out void* baseptr, out nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_create(void* start, nint size, int dispUnit, nint info, nint comm, out nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_shared_query(
        nint win, int rank, out nint size, out int dispUnit, out void* baseptr);

    [LibraryImport(Library)]
    public static partial int MPI_Win_set_errhandler(nint win, nint errhandler);

    [LibraryImport(Library)]
    public static partial int MPI_Win_free(ref nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Put(
        void* originAddr, int originCount, nint originDatatype, int targetRank, nint targetDisp, int targetCount,
        nint targetDatatype, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Get(
        void* originAddr, int originCount, nint originDatatype, int targetRank, nint targetDisp, int targetCount,
        nint targetDatatype, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Accumulate(
        void* originAddr, int originCount, nint originDatatype, int targetRank, nint targetDisp, int targetCount,
        nint targetDatatype, nint op, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Fetch_and_op(
        void* originAddr, void* resultAddr, nint datatype, int targetRank, nint targetDisp, nint op, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Compare_and_swap(
        void* originAddr, void* compareAddr, void* resultAddr, nint datatype, int targetRank, nint targetDisp,
        nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_fence(int assert, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_post(nint group, int assert, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_start(nint group, int assert, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_complete(nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_wait(nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_lock(int lockType, int rank, int assert, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_unlock(int rank, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_lock_all(int assert, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_unlock_all(nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_flush(int rank, nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_flush_all(nint win);

    [LibraryImport(Library)]
    public static partial int MPI_Win_sync(nint win);
}
