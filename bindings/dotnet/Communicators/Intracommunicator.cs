using System.Runtime.InteropServices.Marshalling;

namespace MPI;

/// <summary>A communicator within one group of processes.</summary>
public unsafe partial class Intracommunicator : Communicator
{
    internal Intracommunicator(int comm, Communicator? origin)
        : base(comm, origin)
    {
    }

    /// <inheritdoc cref="Communicator.Adopt(int)"/>
    public static new Intracommunicator? Adopt(int comm) => Adopt<Intracommunicator>(comm);

    /// <inheritdoc cref="Communicator.Adopt(nint)"/>
    public static new Intracommunicator? Adopt(nint comm) => Adopt(CommForm.ConvertToManaged(comm));

    /// <summary>Makes a communicator of the processes that can share memory with this one. Collective.</summary>
    public Intracommunicator SplitShared(int key = 0)
    {
        Check(Native.MPI_Comm_split_type(Handle, MPI_COMM_TYPE_SHARED, key, MPI_INFO_NULL, out nint comm));
        return new(CommForm.ConvertToManaged(comm), this);
    }

    /// <summary>
    /// Starts more processes, which find these as their <see cref="Communicator.Parent"/>. Collective.
    /// </summary>
    /// <param name="command">The program. To run an assembly, pass it as an argument of <c>dotnet</c>.</param>
    /// <param name="argv">Its arguments.</param>
    /// <param name="maxprocs">How many processes to start.</param>
    /// <param name="root">The rank whose other arguments count.</param>
    public Intercommunicator Spawn(string command, string[]? argv, int maxprocs, int root)
    {
        string?[] words = [command, .. argv ?? [], null];
        nint[] texts = Array.ConvertAll(words, word => (nint)Utf8StringMarshaller.ConvertToUnmanaged(word));
        try
        {
            fixed (nint* line = texts)
            {
                Check(MPI_Comm_spawn(
                    (byte*)line[0], (byte**)line + 1, maxprocs, MPI_INFO_NULL, root, Id, out int comm, null));
                return new(comm, this);
            }
        }
        finally
        {
            Array.ForEach(texts, text => Utf8StringMarshaller.Free((byte*)text));
        }
    }

    /// <summary>
    /// Waits for another group to <see cref="Connect"/> to the root's <see cref="Port"/>. Collective.
    /// </summary>
    public Intercommunicator Accept(Port? port, int root)
    {
        Check(Native.MPI_Comm_accept(port?.Name ?? "", MPI_INFO_NULL, root, Handle, out nint comm));
        return new(CommForm.ConvertToManaged(comm), this);
    }

    /// <summary>Joins the group that accepts on the port that the root names. Collective.</summary>
    public Intercommunicator Connect(string? portName, int root)
    {
        Check(Native.MPI_Comm_connect(portName ?? "", MPI_INFO_NULL, root, Handle, out nint comm));
        return new(CommForm.ConvertToManaged(comm), this);
    }

    /// <summary>Joins the processes' arrays, of any lengths, at the root. The others get null.</summary>
    public T[]? GatherFlattened<T>(T[] inValues, int root) =>
        GatherFlattened(inValues, Gather(Required(inValues).Length, root), root);

    /// <summary>Joins the processes' arrays, of any lengths, at the root.</summary>
    public void GatherFlattened<T>(T[] inValues, int root, ref T[]? outValues) =>
        GatherFlattened(inValues, Gather(Required(inValues).Length, root), root, ref outValues);

    /// <summary>
    /// Joins the processes' arrays at the root, whose counts give their lengths. The others get null.
    /// </summary>
    public T[]? GatherFlattened<T>(T[] inValues, int[]? counts, int root)
    {
        T[]? values = null;
        GatherFlattened(inValues, counts, root, ref values);
        return values;
    }

    /// <summary>Joins the processes' arrays at the root, whose counts give their lengths.</summary>
    public void GatherFlattened<T>(T[] inValues, int[]? counts, int root, ref T[]? outValues) =>
        Gather(Required(inValues), IsRoot(root) ? Room(ref outValues, Total(counts, Size)) : [], counts, root);

    /// <summary>As the root, sends values[i] to rank i, and gives its own.</summary>
    public T Scatter<T>(T[] values) => Scatter(values, Rank);

    /// <summary>Receives this process's value from the root.</summary>
    public T Scatter<T>(int root) => Scatter<T>(null, root);

    /// <summary>Gives rank i the root's values[i].</summary>
    public T Scatter<T>(T[]? values, int root)
    {
        T value = default!;
        Scatter(IsRoot(root) ? Required(values) : [], new Span<T>(ref value), root);
        return value;
    }

    /// <summary>Deals the root's array out, count values to each process.</summary>
    public T[] ScatterFromFlattened<T>(T[]? inValues, int count, int root)
    {
        T[]? values = null;
        ScatterFromFlattened(inValues, count, root, ref values);
        return values!;
    }

    /// <summary>Deals the root's array out, counts[rank] values to each process.</summary>
    public T[] ScatterFromFlattened<T>(T[]? inValues, int[] counts, int root)
    {
        T[]? values = null;
        ScatterFromFlattened(inValues, counts, root, ref values);
        return values!;
    }
}

/// <summary>An address at which a group accepts the connections of others.</summary>
public sealed class Port : IDisposable
{
    private int disposals;

    /// <summary>Opens a port.</summary>
    public unsafe Port()
    {
        Environment.RequireRunning();
        byte* name = stackalloc byte[MPI_MAX_PORT_NAME];
        Native.Check(Native.MPI_Open_port(MPI_INFO_NULL, name));
        Name = Native.Text(new(name, MPI_MAX_PORT_NAME));
    }

    /// <summary>What the other group passes to <see cref="Intracommunicator.Connect"/>.</summary>
    public string Name { get; }

    /// <summary>Closes the port.</summary>
    public void Dispose()
    {
        if (Interlocked.Increment(ref disposals) == 1 && Environment.IsRunning)
        {
            Native.Check(Native.MPI_Close_port(Name));
        }
    }
}
