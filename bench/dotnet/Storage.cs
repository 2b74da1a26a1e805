using MPI;
using static Bench.Twin;

namespace Bench;

/// <summary>Windows and files.</summary>
internal static class Storage
{
    public static void Time(Table table, string path)
    {
        using Window<double> window = Window.Allocate<double>(World, Large);
        using var file = ParallelFile.Open(World, path, FileMode.Create);
        window.LockAll();
        TimeAccesses(table, window, "8 B", 1);
        TimeAccesses(table, window, "1 MiB", Large);
        table.Row("window: FetchAndOp", C("fetch_and_add", window: window.Handle), _ =>
            window.FetchAndOp(0, Peer, 0, Operation<double>.Add));
        window.UnlockAll();
        World.Barrier();
        window.Fence();
        table.Row("window: Put and Fence", C("fence", window: window.Handle), _ =>
        {
            window.Put(Sent.AsMemory(0, 1), Peer, 0);
            window.Fence();
        });
        TimeFile(table, file, "8 B", 1);
        TimeFile(table, file, "1 MiB", Large);
    }

    private static void TimeAccesses(Table table, Window<double> window, string size, int count)
    {
        Memory<double> sent = Sent.AsMemory(0, count), received = Received.AsMemory(0, count);
        table.Row($"window: Put of {size}", C("put", count, window.Handle), _ =>
        {
            window.Put(sent, Peer, 0);
            window.Flush(Peer);
        });
        table.Row($"window: Get of {size}", C("get", count, window.Handle), _ =>
        {
            window.Get(received, Peer, 0);
            window.Flush(Peer);
        });
        table.Row($"window: Accumulate of {size}", C("accumulate", count, window.Handle), _ =>
        {
            window.Accumulate(sent, Peer, 0, Operation<double>.Add);
            window.Flush(Peer);
        });
    }

    private static void TimeFile(Table table, ParallelFile file, string size, int count)
    {
        long offset = (long)sizeof(double) * count * World.Rank;
        table.Row($"file: WriteAt of {size}", C("write_at", count, file: file.Handle), _ =>
            file.WriteAt<double>(offset, Sent.AsSpan(0, count)));
        table.Row($"file: ReadAt of {size}", C("read_at", count, file: file.Handle), _ =>
            file.ReadAt(offset, Received.AsSpan(0, count)));
        table.Row($"file: WriteAtAll of {size}", C("write_at_all", count, file: file.Handle), _ =>
            file.WriteAtAll<double>(offset, Sent.AsSpan(0, count)));
    }
}
