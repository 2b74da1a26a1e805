using System.Runtime.InteropServices;

namespace MPI;

/// <summary>Serialized objects in native memory, which needs no pinning and has no limit at 2 GiB.</summary>
internal sealed unsafe class MessageBuffer : IDisposable
{
    // From this size on, malloc maps fresh pages every time, and touching small ones takes ten times the copy.
    private const long HugeSize = 32 << 20;

    private long capacity;

    public MessageBuffer(long length = 0) => Extend(length);

    public byte* Start { get; private set; }

    public long Length { get; private set; }

    /// <summary>A stream that adds to the end of the buffer. Closing it leaves the buffer as it is.</summary>
    public Stream Append() => new Appender(this, Length);

    public void Dispose()
    {
        NativeMemory.Free(Start);
        Start = null;
    }

    private void Extend(long length)
    {
        if (length >= capacity)
        {
            long wanted = Math.Max(length + 1, 2 * capacity);
            Start = (byte*)NativeMemory.Realloc(Start, (nuint)wanted);
            capacity = wanted;
            if (capacity >= HugeSize)
            {
                // The whole mapping, so that it stays in one piece for realloc.
                Libc.Advise(Start, capacity, Libc.HugePages);
            }
        }
        Length = length;
    }

    private sealed class Appender(MessageBuffer target, long origin) : Stream
    {
        public override bool CanRead => false;

        public override bool CanSeek => false;

        public override bool CanWrite => true;

        public override long Length => target.Length - origin;

        public override long Position { get => Length; set => throw new NotSupportedException(); }

        public override void Write(ReadOnlySpan<byte> buffer)
        {
            long end = target.Length;
            target.Extend(end + buffer.Length);
            buffer.CopyTo(new(target.Start + end, buffer.Length));
        }

        public override void Write(byte[] buffer, int offset, int count) => Write(buffer.AsSpan(offset, count));

        public override void Flush()
        {
        }

        public override int Read(byte[] buffer, int offset, int count) => throw new NotSupportedException();

        public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();

        public override void SetLength(long value) => throw new NotSupportedException();
    }
}
