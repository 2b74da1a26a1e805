namespace MPI;

/// <summary>
/// A file that the processes of a communicator read and write together. Offsets count bytes until a view is set, and
/// then the view's elements. Reads give the number of elements read, which is short at the end of the file.
/// </summary>
public sealed unsafe class ParallelFile : CollectiveObject
{
    private const string Representation = "native";

    private ParallelFile(nint handle)
        : base(handle)
    {
    }

    /// <summary>The size in bytes.</summary>
    public long Length
    {
        get
        {
            Native.Check(Native.MPI_File_get_size(Handle, out long size));
            return size;
        }
    }

    /// <summary>Opens a file. Collective.</summary>
    /// <param name="comm">The processes.</param>
    /// <param name="path">A name that leads all of them to the same file.</param>
    /// <param name="mode">As for <see cref="FileStream"/>. Append puts the shared position at the end.</param>
    /// <param name="access">As for <see cref="FileStream"/>.</param>
    public static ParallelFile Open(
        Intracommunicator comm, string path, FileMode mode, FileAccess access = FileAccess.ReadWrite)
    {
        ArgumentNullException.ThrowIfNull(comm);
        ArgumentNullException.ThrowIfNull(path);
        int flags = mode switch
        {
            FileMode.CreateNew => MPI_MODE_CREATE | MPI_MODE_EXCL,
            FileMode.Create or FileMode.OpenOrCreate => MPI_MODE_CREATE,
            FileMode.Open or FileMode.Truncate => 0,
            FileMode.Append => MPI_MODE_CREATE | MPI_MODE_APPEND,
            _ => throw new ArgumentOutOfRangeException(nameof(mode)),
        };
        flags |= access switch
        {
            FileAccess.Read when mode != FileMode.Truncate => MPI_MODE_RDONLY,
            FileAccess.Write => MPI_MODE_WRONLY,
            FileAccess.ReadWrite => MPI_MODE_RDWR,
            _ => throw new ArgumentException($"The access {access} does not go with the mode {mode}.", nameof(access)),
        };
        comm.Check(Native.MPI_File_open(comm.Handle, path, flags, MPI_INFO_NULL, out nint handle));
        var file = new ParallelFile(handle);
        if (mode is FileMode.Create or FileMode.Truncate)
        {
            file.SetLength(0);
            comm.Barrier();
        }
        return file;
    }

    /// <summary>Cuts or extends the file. Collective.</summary>
    public void SetLength(long bytes) => Native.Check(Native.MPI_File_set_size(Handle, bytes));

    /// <summary>Writes all changes to storage. Collective.</summary>
    public void Flush() => Native.Check(Native.MPI_File_sync(Handle));

    /// <summary>Sees the file, from a byte on, as a row of values. Collective.</summary>
    public void SetView<T>(long start)
        where T : unmanaged => SetView(start, Datatype<T>.Handle, Datatype<T>.Handle);

    /// <summary>
    /// Sees only this process's block of a row-major array that lies in the file from a byte on. Collective.
    /// </summary>
    /// <param name="start">The array's first byte.</param>
    /// <param name="extents">The extent of the whole array in each dimension.</param>
    /// <param name="blockExtents">The extent of the block.</param>
    /// <param name="blockOrigin">The place of the block's first element.</param>
    public void SetView<T>(
        long start, ReadOnlySpan<int> extents, ReadOnlySpan<int> blockExtents, ReadOnlySpan<int> blockOrigin)
        where T : unmanaged
    {
        if (blockExtents.Length != extents.Length || blockOrigin.Length != extents.Length)
        {
            throw new ArgumentException("The extents and the origin must have equally many dimensions.");
        }
        Environment.RequireRunning();
        nint block;
        fixed (int* whole = extents, part = blockExtents, origin = blockOrigin)
        {
            Native.Check(Native.MPI_Type_create_subarray(
                extents.Length, whole, part, origin, MPI_ORDER_C, Datatype<T>.Handle, out block));
        }
        int id = DatatypeForm.ConvertToManaged(block);
        try
        {
            Native.Check(MPI_Type_commit(ref id));
            SetView(start, Datatype<T>.Handle, block);
        }
        finally
        {
            _ = MPI_Type_free(ref id);
        }
    }

    /// <summary>Reads values.</summary>
    public int ReadAt<T>(long offset, Span<T> values)
        where T : unmanaged => Access<T>(offset, values, &Native.MPI_File_read_at);

    /// <summary>Writes values.</summary>
    public void WriteAt<T>(long offset, ReadOnlySpan<T> values)
        where T : unmanaged => Access(offset, values, &Native.MPI_File_write_at);

    /// <summary>Reads values, in a way that lets MPI join the processes' pieces. Collective.</summary>
    public int ReadAtAll<T>(long offset, Span<T> values)
        where T : unmanaged => Access<T>(offset, values, &Native.MPI_File_read_at_all);

    /// <summary>Writes values, in a way that lets MPI join the processes' pieces. Collective.</summary>
    public void WriteAtAll<T>(long offset, ReadOnlySpan<T> values)
        where T : unmanaged => Access(offset, values, &Native.MPI_File_write_at_all);

    /// <summary>Writes values at the position that the processes share, and moves it on.</summary>
    public void WriteShared<T>(ReadOnlySpan<T> values)
        where T : unmanaged => WriteOn(values, &Native.MPI_File_write_shared);

    /// <summary>Writes each process's values at the shared position, in rank order. Collective.</summary>
    public void WriteOrdered<T>(ReadOnlySpan<T> values)
        where T : unmanaged => WriteOn(values, &Native.MPI_File_write_ordered);

    /// <summary>Starts to read values.</summary>
    public Request ImmediateReadAt<T>(long offset, Memory<T> values)
        where T : unmanaged => Start<T>(offset, values, &Native.MPI_File_iread_at);

    /// <summary>Starts to write values.</summary>
    public Request ImmediateWriteAt<T>(long offset, ReadOnlyMemory<T> values)
        where T : unmanaged => Start(offset, values, &Native.MPI_File_iwrite_at);

    private protected override void Free(ref nint handle) => Native.Check(Native.MPI_File_close(ref handle));

    private void SetView(long start, nint element, nint pattern) =>
        Native.Check(Native.MPI_File_set_view(Handle, start, element, pattern, Representation, MPI_INFO_NULL));

    private int Access<T>(
        long offset, ReadOnlySpan<T> values, delegate*<nint, long, void*, int, nint, MPI_Status*, int> access)
        where T : unmanaged
    {
        MPI_Status status;
        fixed (T* start = values)
        {
            Native.Check(access(Handle, offset, start, values.Length, Datatype<T>.Handle, &status));
        }
        // A file may end in the middle of an element.
        long count = Status.CountOf(status, Datatype<T>.Handle);
        return (int)(count >= 0 ? count : Status.CountOf(status, MPI_BYTE) / sizeof(T));
    }

    private void WriteOn<T>(ReadOnlySpan<T> values, delegate*<nint, void*, int, nint, MPI_Status*, int> write)
        where T : unmanaged
    {
        fixed (T* start = values)
        {
            Native.Check(write(Handle, start, values.Length, Datatype<T>.Handle, null));
        }
    }

    private PlainRequest Start<T>(
        long offset, ReadOnlyMemory<T> values, delegate*<nint, long, void*, int, nint, out nint, int> start)
    {
        var transfer = new Transfer { Counted = Datatype<T>.Handle };
        transfer.Started(
            start(Handle, offset, transfer.Pin(values), values.Length, transfer.Counted, out transfer.Handle));
        return new(transfer);
    }
}
