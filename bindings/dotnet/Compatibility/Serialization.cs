namespace MPI;

// The rest of MPI.NET's class. It served objects that were too large for one message; here none is.
public partial class Serialization : IDisposable
{
    /// <summary>Has no effect: an object is not sent in blocks.</summary>
    public int BufferSize { get; set; }

    /// <summary>Has no effect: the calling thread serializes.</summary>
    public int WorkerCount { get; set; }

    /// <summary>Is never called: an object is not sent in blocks.</summary>
    public Action<int, int>? SendLogger { get; set; }

    /// <summary>Is never called: there are no workers to wait for.</summary>
    public Action<string>? WaitLogger { get; set; }

    /// <summary>The same as <see cref="Communicator.Receive{T}(int, int)"/>.</summary>
    public static void ReceiveLarge<T>(Communicator comm, int source, int tag, out T outValue) =>
        comm.Receive(source, tag, out outValue);

    /// <summary>The same as <see cref="Communicator.Receive{T}(int, int)"/>.</summary>
    public static void ReceiveLarge<T>(
        Communicator comm, int source, int tag, out T value, out CompletedStatus status) =>
        comm.Receive(source, tag, out value, out status);

    /// <summary>The same as <see cref="Communicator.Gather{T}(T, int)"/>.</summary>
    public static void GatherLarge<T>(
        Communicator comm, bool isRoot, int size, T inValue, int root, ref T[]? outValues) =>
        comm.Gather(inValue, root, ref outValues);

    /// <summary>The same as <see cref="Intracommunicator.Scatter{T}(T[], int)"/>.</summary>
    public static T ScatterLarge<T>(Communicator comm, bool isRoot, T[]? values, int root)
    {
        T value = default!;
        comm.Scatter(values, new Span<T>(ref value), root);
        return value;
    }

    /// <summary>Sends inValues[i] to rank i, where the counts are missing or not 0, and receives likewise.</summary>
    public static void Alltoall<T>(
        Communicator comm, T[] inValues, T[] outValues, int[]? sendCounts = null, int[]? recvCounts = null)
    {
        T[] arrived = comm.Alltoall<T>(
            [.. inValues.Select((value, rank) => sendCounts?[rank] == 0 ? default! : value)]);
        foreach (int rank in Enumerable.Range(0, arrived.Length).Where(rank => recvCounts?[rank] != 0))
        {
            outValues[rank] = arrived[rank];
        }
    }

    /// <summary>The same as <see cref="Communicator.AlltoallFlattened{T}(T[], int[], int[])"/>.</summary>
    public static void AlltoallFlattened<T>(
        Communicator comm, T[] inValues, int[] sendCounts, int[] recvCounts, T[] outValues) =>
        comm.Alltoall<T>(inValues, sendCounts, outValues, recvCounts);

    /// <inheritdoc cref="AlltoallFlattened"/>
    public static void AlltoallFlattened2<T>(
        Communicator comm, T[] inValues, int[] sendCounts, int[] recvCounts, T[] outValues) =>
        AlltoallFlattened(comm, inValues, sendCounts, recvCounts, outValues);

    /// <summary>There is nothing to free.</summary>
    public void Dispose() => GC.SuppressFinalize(this);
}

/// <summary>
/// MPI.NET's name for the default serializer. .NET has no BinaryFormatter now: this is <see cref="ObjectSerializer"/>.
/// </summary>
public class BinaryFormatterSerializer : ISerializer
{
    /// <summary>An instance.</summary>
    public static readonly BinaryFormatterSerializer Default = new();

    /// <inheritdoc/>
    public void Serialize<T>(Stream stream, T value) => ObjectSerializer.Default.Serialize(stream, value);

    /// <inheritdoc/>
    public T Deserialize<T>(Stream stream) => ObjectSerializer.Default.Deserialize<T>(stream);
}
