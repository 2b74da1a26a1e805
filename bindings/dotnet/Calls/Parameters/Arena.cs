using System.Runtime.InteropServices;
using System.Text;

namespace MPI.Calls;

/// <summary>What the program has promised about the arrays that it sends.</summary>
internal enum Promise
{
    /// <summary>They are its own again as soon as the library's function returns.</summary>
    None,

    /// <summary>They stay unchanged until the call has ended.</summary>
    UntilTheEnd,

    /// <summary>They stay unchanged until the server's next method starts.</summary>
    UntilTheNextMethod,
}

/// <summary>
/// The memory that one call of the library reads. Large values are lent to the library, which then need not copy them;
/// so the memory lasts until the arena is disposed and they have all come back.
/// </summary>
/// <param name="promise">Holds for the program's arrays.</param>
/// <param name="arguments">Those of the method whose results are being sent.</param>
internal sealed unsafe class Arena(Promise promise = Promise.None, ParameterList? arguments = null) : IDisposable
{
    // The library copies shorter values anyway.
    private const long ShortestLoan = 8192;

    private readonly List<GCHandle> handles = [];
    private List<IDisposable>? held;
    private nint self;
    private int users = 1;

    public TResource Hold<TResource>(TResource resource)
        where TResource : IDisposable
    {
        (held ??= []).Add(resource);
        return resource;
    }

    /// <summary>Keeps an object alive, and gives a handle by which a callback finds it.</summary>
    public nint Keep(object target)
    {
        handles.Add(GCHandle.Alloc(target));
        return GCHandle.ToIntPtr(handles[^1]);
    }

    public byte* Pin(Array array)
    {
        handles.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
        return (byte*)handles[^1].AddrOfPinnedObject();
    }

    public byte* Text(string? text) => text is null ? null : Pin(Encoding.UTF8.GetBytes(text + '\0'));

    /// <summary>Makes one of the program's arrays the data of a value.</summary>
    public void Send(Array array, int elementSize, ref Library.Value value)
    {
        value.Data = Pin(array);
        if (promise == Promise.None || array.LongLength * elementSize < ShortestLoan)
        {
            return;
        }
        if (arguments?.LendReused(array) is IDisposable loan)
        {
            Hold(loan);
        }
        else
        {
            value.IsKept = promise == Promise.UntilTheNextMethod;
        }
        Lend(ref value);
    }

    /// <summary>Makes a buffer that this arena holds the data of a value.</summary>
    public void Send(MessageBuffer buffer, ref Library.Value value)
    {
        value.Data = buffer.Start;
        if (buffer.Length >= ShortestLoan)
        {
            Lend(ref value);
        }
    }

    /// <summary>Takes back the loans of values that the library never got.</summary>
    public void Recall() => users = 1;

    public void Dispose()
    {
        if (self == 0 || Interlocked.Decrement(ref users) == 0)
        {
            handles.ForEach(static handle => handle.Free());
            held?.ForEach(static resource => resource.Dispose());
        }
    }

    [UnmanagedCallersOnly]
    private static void Release(nint arena) => ((Arena)GCHandle.FromIntPtr(arena).Target!).Dispose();

    private void Lend(ref Library.Value value)
    {
        value.Release = &Release;
        value.Owner = self != 0 ? self : self = Keep(this);
        users++;
    }
}
