namespace MPI;

/// <summary>
/// The thread that completes awaited requests. It waits for all of them in one MPI call, together with a receive from
/// its own process, the bell, by which other threads interrupt it. With nothing to watch it makes no MPI call.
/// </summary>
internal sealed unsafe class Watcher
{
    private static readonly object Gate = new();
    private static Watcher? instance;

    // Guarded by the gate.
    private readonly List<Transfer> added = [];
    private readonly List<Transfer> cancelled = [];
    private bool listening;
    private bool stopping;

    // The first of the transfers is the bell's receive.
    private readonly TransferSet transfers = [new Bell()];
    private readonly Communicator channel = Communicator.self.Split(0, 0)!;
    private readonly Thread thread;

    private Watcher()
    {
        thread = new(Run) { IsBackground = true, Name = "MPI requests" };
        thread.UnsafeStart();
    }

    /// <summary>Whether a second thread may call MPI.</summary>
    public static bool IsAvailable => Environment.Threading == Threading.Multiple;

    public static void Add(Transfer transfer)
    {
        lock (Gate)
        {
            Environment.RequireRunning();
            (instance ??= new()).added.Add(transfer);
            instance.Wake();
        }
    }

    public static void Cancel(Transfer transfer)
    {
        lock (Gate)
        {
            instance?.cancelled.Add(transfer);
            instance?.Wake();
        }
    }

    /// <summary>Ends the thread before MPI stops. Whoever still awaits a request gets an exception.</summary>
    public static void Stop()
    {
        lock (Gate)
        {
            instance?.stopping = true;
            instance?.Wake();
        }
        instance?.thread.Join();
    }

    private void Wake()
    {
        Monitor.Pulse(Gate);
        if (listening)
        {
            listening = false;
            channel.Send(ReadOnlySpan<byte>.Empty, dest: 0, tag: 0);
        }
    }

    private void Run()
    {
        var bell = (Bell)transfers[0];
        bell.Arm(channel);
        while (TakeWork())
        {
            transfers.WaitSome();
            if (bell.IsComplete)
            {
                bell.Arm(channel);
            }
            transfers.RemoveAll(AnnounceIfComplete);
        }
        bell.Cancel();
        bell.Complete();
        channel.Dispose();
        foreach (Transfer transfer in transfers.Skip(1))
        {
            transfer.Abandon(new InvalidOperationException("MPI was finalized before this request completed."));
            transfer.Announce();
        }
    }

    private static bool AnnounceIfComplete(Transfer transfer)
    {
        if (!transfer.IsComplete)
        {
            return false;
        }
        transfer.Announce();
        return true;
    }

    private bool TakeWork()
    {
        lock (Gate)
        {
            listening = false;
            while (transfers.Count == 1 && added.Count == 0 && !stopping)
            {
                Monitor.Wait(Gate);
            }
            transfers.AddRange(added);
            added.Clear();
            // A request that cannot be cancelled, such as a collective, completes in the usual way.
            cancelled.ForEach(static transfer => transfer.CancelNatively());
            cancelled.Clear();
            listening = !stopping;
            return listening;
        }
    }

    private sealed class Bell : Transfer
    {
        public void Arm(Communicator channel)
        {
            Reset();
            Started(Native.MPI_Irecv_c(null, 0, Datatype<byte>.Handle, source: 0, tag: 0, channel.Handle, out Handle));
        }
    }
}
