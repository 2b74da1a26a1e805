using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>
/// Writes numbers, text and memory to a stream, through a buffer. A number takes a byte for each 7 bits. Text is
/// ASCII where that will do and else UTF-16, which unlike UTF-8 holds every string.
/// </summary>
internal sealed class ByteWriter
{
    public const int BufferSize = 1 << 14;
    public const int LongestPiece = 1 << 30;
    private const int LongestNumber = 10;

    private readonly byte[] buffer = new byte[BufferSize];
    private int used;

    public Stream Stream { get; set; } = Stream.Null;

    public void WriteNumber(long number)
    {
        if (BufferSize - used < LongestNumber)
        {
            Flush();
        }
        ulong rest = (ulong)number;
        for (; rest >= 0x80; rest >>= 7)
        {
            buffer[used++] = (byte)(rest | 0x80);
        }
        buffer[used++] = (byte)rest;
    }

    public void WriteBytes(ReadOnlySpan<byte> bytes)
    {
        WriteNumber(bytes.Length);
        Write(ref MemoryMarshal.GetReference(bytes), bytes.Length);
    }

    public void WriteText(string text)
    {
        bool isAscii = Ascii.IsValid(text);
        WriteNumber((2L * text.Length) + (isAscii ? 0 : 1));
        if (!isAscii)
        {
            Write(ref Raw.As<char, byte>(ref MemoryMarshal.GetReference(text.AsSpan())), 2L * text.Length);
            return;
        }
        for (ReadOnlySpan<char> rest = text; ; Flush())
        {
            Ascii.FromUtf16(rest, buffer.AsSpan(used), out int count);
            used += count;
            rest = rest[count..];
            if (rest.IsEmpty)
            {
                return;
            }
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Write(ref byte start, long length)
    {
        if (length > BufferSize - used)
        {
            WriteDirectly(ref start, length);
            return;
        }
        MemoryMarshal.CreateSpan(ref start, (int)length).CopyTo(buffer.AsSpan(used));
        used += (int)length;
    }

    public void Flush()
    {
        Stream.Write(buffer, 0, used);
        used = 0;
    }

    private void WriteDirectly(ref byte start, long length)
    {
        Flush();
        for (long done = 0; done < length; done += LongestPiece)
        {
            Stream.Write(MemoryMarshal.CreateSpan(
                ref Raw.Add(ref start, (nint)done), (int)Math.Min(length - done, LongestPiece)));
        }
    }
}

/// <summary>Reads what a <see cref="ByteWriter"/> wrote.</summary>
internal sealed class ByteReader
{
    private readonly byte[] buffer = new byte[ByteWriter.BufferSize];
    private int next;
    private int end;

    public Stream Stream
    {
        get;
        set => (field, next, end) = (value, 0, 0);
    } = Stream.Null;

    public long ReadNumber()
    {
        long number = 0;
        for (int shift = 0; ; shift += 7)
        {
            if (next == end)
            {
                Fill();
            }
            byte part = buffer[next++];
            number |= (long)(part & 0x7f) << shift;
            if (part < 0x80)
            {
                return number;
            }
        }
    }

    public int ReadInt32() => checked((int)ReadNumber());

    public byte[] ReadBytes()
    {
        byte[] bytes = new byte[ReadInt32()];
        Read(ref MemoryMarshal.GetArrayDataReference(bytes), bytes.Length);
        return bytes;
    }

    public string ReadText()
    {
        long head = ReadNumber();
        int length = checked((int)(head / 2));
        return head % 2 == 0
            ? string.Create(length, this, static (text, self) => self.ReadAscii(text))
            : string.Create(length, this, static (text, self) =>
                self.Read(ref Raw.As<char, byte>(ref text[0]), 2L * text.Length));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Read(ref byte start, long length)
    {
        if (length > end - next)
        {
            ReadDirectly(ref start, length);
            return;
        }
        buffer.AsSpan(next, (int)length).CopyTo(MemoryMarshal.CreateSpan(ref start, (int)length));
        next += (int)length;
    }

    /// <summary>Leaves the stream at the end of what was read, since another object may follow.</summary>
    public void GiveBackUnread()
    {
        if (next < end && Stream.CanSeek)
        {
            Stream.Seek(next - end, SeekOrigin.Current);
        }
    }

    private void ReadAscii(Span<char> text)
    {
        for (; ; Fill())
        {
            int count = Encoding.Latin1.GetChars(buffer.AsSpan(next, Math.Min(text.Length, end - next)), text);
            next += count;
            text = text[count..];
            if (text.IsEmpty)
            {
                return;
            }
        }
    }

    private void ReadDirectly(ref byte start, long length)
    {
        long done = end - next;
        Read(ref start, done);
        for (; done < length; done += ByteWriter.LongestPiece)
        {
            Stream.ReadExactly(MemoryMarshal.CreateSpan(
                ref Raw.Add(ref start, (nint)done), (int)Math.Min(length - done, ByteWriter.LongestPiece)));
        }
    }

    private void Fill() => (next, end) = (0, Stream.ReadAtLeast(buffer, 1));
}
