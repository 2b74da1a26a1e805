using System.Runtime.InteropServices;

namespace MPI.Calls;

/// <summary>The arrays into which the library receives one parameter: one for each sender's value.</summary>
/// <param name="allocate">Makes an array of a length.</param>
/// <param name="isReused">Whether the program has allowed them to be filled again.</param>
internal sealed unsafe class Landing(Func<int, Array> allocate, bool isReused)
{
    private readonly List<Room> rooms = [];

    /// <summary>The place for a sender's value, which stays pinned until it is taken.</summary>
    public void* Prepare(int sender, long count)
    {
        while (rooms.Count <= sender)
        {
            rooms.Add(new());
        }
        Room room = rooms[sender];
        room.Unpin();

        // The last array may still be on its way as a result. Then two take turns.
        if (room.Current is { Loans: > 0 })
        {
            (room.Current, room.Other) = (room.Other, room.Current);
        }
        if (room.Current is not { Loans: 0 } last || last.Array.Length != count)
        {
            room.Current = new(allocate(checked((int)count)));
        }
        room.Pin = GCHandle.Alloc(room.Current.Array, GCHandleType.Pinned);
        return (void*)room.Pin.AddrOfPinnedObject();
    }

    public Array Take(int sender)
    {
        Room room = rooms[sender];
        Array array = room.Current!.Array;
        room.Unpin();
        room.Current = isReused ? room.Current : null;
        return array;
    }

    /// <summary>If this is one of the reused arrays, it is not filled again until the result is disposed.</summary>
    public IDisposable? Lend(Array array)
    {
        Filled? found = rooms.Find(room => room.Current?.Array == array)?.Current;
        found?.Loans += 1;
        return found;
    }

    /// <summary>Unpins what a call that failed has left.</summary>
    public void Release() => rooms.ForEach(static room => room.Unpin());

    private sealed class Room
    {
        public Filled? Current, Other;
        public GCHandle Pin;

        public void Unpin()
        {
            if (Pin.IsAllocated)
            {
                Pin.Free();
            }
        }
    }

    private sealed class Filled(Array array) : IDisposable
    {
        public Array Array => array;

        public int Loans { get; set; }

        public void Dispose() => Loans--;
    }
}
