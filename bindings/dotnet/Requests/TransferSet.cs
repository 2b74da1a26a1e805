namespace MPI;

/// <summary>Pending transfers that are waited for in one MPI call.</summary>
internal sealed unsafe class TransferSet : List<Transfer>
{
    private nint[] handles = [];
    private int[] indices = [];
    private MPI_Status[] statuses = [];

    /// <summary>Waits until at least one of some requests is complete, and leaves the set empty.</summary>
    public void WaitSome(List<Request> requests)
    {
        // A program may list a request twice.
        foreach (Request request in requests)
        {
            if (request.Transfer is { IsListed: false } transfer)
            {
                transfer.IsListed = true;
                Add(transfer);
            }
        }
        ForEach(static transfer => transfer.IsListed = false);
        try
        {
            WaitSome();
        }
        finally
        {
            Clear();
        }
    }

    /// <summary>Waits until at least one is complete. None may be in the set twice.</summary>
    public void WaitSome()
    {
        if (handles.Length < Count)
        {
            (handles, indices, statuses) = (new nint[Capacity], new int[Capacity], new MPI_Status[Capacity]);
        }
        for (int i = 0; i < Count; i++)
        {
            handles[i] = this[i].Handle;
        }
        fixed (nint* requests = handles)
        fixed (int* finished = indices)
        fixed (MPI_Status* outcomes = statuses)
        {
            int code = Native.MPI_Waitsome(Count, requests, out int count, finished, outcomes);
            Native.Check(code == MPI_ERR_IN_STATUS ? MPI_SUCCESS : code);
            for (int i = 0; i < count; i++)
            {
                this[finished[i]].Record(code == MPI_SUCCESS ? code : outcomes[i].MPI_ERROR, outcomes[i]);
            }
        }
    }
}
