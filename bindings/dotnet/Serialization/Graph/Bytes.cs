using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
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

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void WriteNumber(long number)
    {
        if ((ulong)number < 0x80 && used < BufferSize)
        {
            buffer[used++] = (byte)number;
        }
        else
        {
            WriteLongNumber((ulong)number);
        }
    }

    public void WriteBytes(ReadOnlySpan<byte> bytes)
    {
        WriteNumber(bytes.Length);
        Write(ref MemoryMarshal.GetReference(bytes), bytes.Length);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void WriteText(string text)
    {
        // Text that fits the buffer is taken for ASCII, and written again if it is not.
        if (text.Length > BufferSize - LongestNumber - used)
        {
            WriteLongText(text, Ascii.IsValid(text));
            return;
        }
        int start = used;
        WriteNumber(2L * text.Length);
        if (Ascii.FromUtf16(text, buffer.AsSpan(used), out _) == OperationStatus.Done)
        {
            used += text.Length;
            return;
        }
        used = start;
        WriteLongText(text, isAscii: false);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Write(ref byte start, long length)
    {
        if (length > BufferSize - used)
        {
            WriteDirectly(ref start, length);
            return;
        }
        Copy(ref start, ref Raw.Add(ref MemoryMarshal.GetArrayDataReference(buffer), used), (int)length);
        used += (int)length;
    }

    public void Flush()
    {
        Stream.Write(buffer, 0, used);
        used = 0;
    }

    /// <summary>Most runs of fields are so short that a call would take longer than the copy.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Copy(ref byte source, ref byte target, int length)
    {
        if (length is >= 4 and <= 8)
        {
            CopyBothEnds<int>(ref source, ref target, length);
        }
        else if (length is > 8 and <= 16)
        {
            CopyBothEnds<long>(ref source, ref target, length);
        }
        else if (length is > 16 and <= 32)
        {
            CopyBothEnds<Vector128<byte>>(ref source, ref target, length);
        }
        else
        {
            MemoryMarshal.CreateSpan(ref source, length).CopyTo(MemoryMarshal.CreateSpan(ref target, length));
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void CopyBothEnds<T>(ref byte source, ref byte target, int length)
    {
        int last = length - Raw.SizeOf<T>();
        Raw.WriteUnaligned(ref target, Raw.ReadUnaligned<T>(ref source));
        Raw.WriteUnaligned(ref Raw.Add(ref target, last), Raw.ReadUnaligned<T>(ref Raw.Add(ref source, last)));
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void WriteLongNumber(ulong rest)
    {
        if (BufferSize - used < LongestNumber)
        {
            Flush();
        }
        for (; rest >= 0x80; rest >>= 7)
        {
            buffer[used++] = (byte)(rest | 0x80);
        }
        buffer[used++] = (byte)rest;
    }

    private void WriteLongText(string text, bool isAscii)
    {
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

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public long ReadNumber() => next < end && buffer[next] < 0x80 ? buffer[next++] : ReadLongNumber();

    public int ReadInt32() => checked((int)ReadNumber());

    public byte[] ReadBytes()
    {
        byte[] bytes = new byte[ReadInt32()];
        Read(ref MemoryMarshal.GetArrayDataReference(bytes), bytes.Length);
        return bytes;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public string ReadText()
    {
        long head = ReadNumber();
        int length = checked((int)(head / 2));
        if (head % 2 == 0 && length <= end - next)
        {
            next += length;
            return Encoding.Latin1.GetString(buffer, next - length, length);
        }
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
        ByteWriter.Copy(ref Raw.Add(ref MemoryMarshal.GetArrayDataReference(buffer), next), ref start, (int)length);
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

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private long ReadLongNumber()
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
