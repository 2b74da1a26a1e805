using System.Runtime.InteropServices;

namespace MPI;

// Files.
internal static unsafe partial class Native
{
    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial int MPI_File_open(nint comm, string filename, int amode, nint info, out nint fh);

    [LibraryImport(Library)]
    public static partial int MPI_File_close(ref nint fh);

    [LibraryImport(Library)]
    public static partial int MPI_File_get_size(nint fh, out long size);

    [LibraryImport(Library)]
    public static partial int MPI_File_set_size(nint fh, long size);

    [LibraryImport(Library)]
    public static partial int MPI_File_sync(nint fh);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial int MPI_File_set_view(
        nint fh, long disp, nint etype, nint filetype, string datarep, nint info);

    [LibraryImport(Library)]
    public static partial int MPI_File_read_at(
        nint fh, long offset, void* buf, int count, nint datatype, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_File_write_at(
        nint fh, long offset, void* buf, int count, nint datatype, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_File_read_at_all(
        nint fh, long offset, void* buf, int count, nint datatype, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_File_write_at_all(
        nint fh, long offset, void* buf, int count, nint datatype, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_File_iread_at(
        nint fh, long offset, void* buf, int count, nint datatype, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_File_iwrite_at(
        nint fh, long offset, void* buf, int count, nint datatype, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_File_write_ordered(nint fh, void* buf, int count, nint datatype, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_File_write_shared(nint fh, void* buf, int count, nint datatype, MPI_Status* status);
}
