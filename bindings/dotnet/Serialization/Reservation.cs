using static MPI.Libc;

namespace MPI;

/// <summary>
/// Room for an object whose size is not known yet: address space, of which only the pages that a message fills take
/// memory. It makes a pending object receive an ordinary <c>MPI_Irecv</c>, which MPI itself matches in the order posted
/// and advances in every call, collectives and native code included.
/// </summary>
internal sealed unsafe class Reservation : IDisposable
{
    // Mapping and touching pages costs microseconds, so a few that held small messages are used again.
    private const int SpareLimit = 32;
    private const long SpareMessageLimit = 1 << 20;
    private static readonly Stack<Reservation> Spares = new();

    private Reservation(long capacity)
    {
        Capacity = capacity;
        Start = (byte*)mmap(0, (nuint)capacity, ReadAndWrite, PrivateAnonymousUnreserved, -1, 0);
        if ((nint)Start == -1)
        {
            throw new InsufficientMemoryException(
                $"There is no address space for another pending object receive of {capacity} bytes. " +
                "Lower the communicator's Serialization.ImmediateReceiveLimit.");
        }
        // Otherwise the first byte could take 2 MiB.
        Advise(Start, capacity, NoHugePages);
    }

    public byte* Start { get; }

    public long Capacity { get; }

    /// <summary>The length of the message, once it is known.</summary>
    public long Length { get; set; }

    public static Reservation Take(long capacity)
    {
        Reservation? spare;
        lock (Spares)
        {
            Spares.TryPop(out spare);
        }
        if (spare?.Capacity != capacity)
        {
            spare?.Unmap();
            spare = new(capacity);
        }
        spare.Length = capacity;
        return spare;
    }

    public void Dispose()
    {
        lock (Spares)
        {
            if (Length <= SpareMessageLimit && Spares.Count < SpareLimit)
            {
                Spares.Push(this);
                return;
            }
        }
        Unmap();
    }

    private void Unmap() => _ = munmap(Start, (nuint)Capacity);
}
