using System.Buffers;
using System.Runtime.InteropServices;

namespace MPI;

/// <summary>
/// Keeps one buffer after another in place. Pointing a GC handle at an array takes a third of the time of making one.
/// </summary>
internal unsafe struct Pin : IDisposable
{
    private GCHandle array;
    private MemoryHandle other;
    private bool holdsArray;

    public void* Hold<T>(ReadOnlyMemory<T> memory)
    {
        if (!MemoryMarshal.TryGetArray(memory, out ArraySegment<T> segment))
        {
            return (other = memory.Pin()).Pointer;
        }
        if (!array.IsAllocated)
        {
            array = GCHandle.Alloc(null, GCHandleType.Pinned);
        }
        (array.Target, holdsArray) = (segment.Array, true);
        fixed (T* start = &MemoryMarshal.GetArrayDataReference(segment.Array!))
        {
            return start + segment.Offset;
        }
    }

    public void Release()
    {
        if (holdsArray)
        {
            (array.Target, holdsArray) = (null, false);
        }
        else
        {
            other.Dispose();
        }
    }

    public void Dispose()
    {
        if (array.IsAllocated)
        {
            array.Free();
        }
    }
}
