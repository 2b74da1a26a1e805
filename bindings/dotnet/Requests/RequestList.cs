namespace MPI;

/// <summary>
/// Requests that are waited for together. A request leaves the list when it is returned, or when it throws.
/// </summary>
public class RequestList
{
    /// <summary>The requests, in the order added.</summary>
    protected List<Request> requests = [];

    private TransferSet? pending;

    /// <summary>The number of requests.</summary>
    public int Count => requests.Count;

    /// <summary>Adds a request.</summary>
    public void Add(Request request)
    {
        ArgumentNullException.ThrowIfNull(request);
        requests.Add(request);
    }

    /// <summary>Takes a request out, and leaves it pending.</summary>
    public void Remove(Request request) => requests.Remove(request);

    /// <summary>Waits for one request.</summary>
    /// <exception cref="InvalidOperationException">The list is empty.</exception>
    public Request WaitAny()
    {
        for (SpinWait patience = default; ; patience.SpinOnce())
        {
            int known = WaitInMpi();
            if ((known >= 0 ? TryTake(known) : TestAny()) is Request request)
            {
                return request;
            }
        }
    }

    /// <summary>One request that is complete, or null.</summary>
    public Request? TestAny()
    {
        for (int i = 0; i < requests.Count; i++)
        {
            if (TryTake(i) is Request request)
            {
                return request;
            }
        }
        return null;
    }

    /// <summary>Waits for at least one request, and gives all that are complete.</summary>
    /// <exception cref="InvalidOperationException">The list is empty.</exception>
    public List<Request> WaitSome()
    {
        for (SpinWait patience = default; ; patience.SpinOnce())
        {
            WaitInMpi();
            if (TestSome() is List<Request> complete)
            {
                return complete;
            }
        }
    }

    /// <summary>The requests that are complete, or null if none is.</summary>
    public List<Request>? TestSome()
    {
        List<Request> complete = [];
        for (int i = 0; i < requests.Count; i++)
        {
            if (IsComplete(i))
            {
                complete.Add(requests[i]);
            }
        }
        if (complete.Count == 0)
        {
            return null;
        }
        requests.RemoveAll(complete.ToHashSet().Contains);
        return complete;
    }

    /// <summary>Waits for all the requests.</summary>
    public List<Request> WaitAll()
    {
        List<Request> all = [.. requests];
        // A receive's action may be what lets another request complete, so none waits behind an earlier request.
        while (requests.Exists(request => request.Transfer is null or { HasAction: true }))
        {
            WaitSome();
        }
        requests.ForEach(request => request.Transfer!.Complete());
        TestAll();
        return all;
    }

    /// <summary>All the requests if all are complete, and else null.</summary>
    public List<Request>? TestAll()
    {
        int complete = 0;
        for (int i = 0; i < requests.Count; i++)
        {
            complete += IsComplete(i) ? 1 : 0;
        }
        if (complete < requests.Count)
        {
            return null;
        }
        List<Request> all = [.. requests];
        requests.Clear();
        return all;
    }

    private bool IsComplete(int index)
    {
        try
        {
            return requests[index].Test() is not null;
        }
        catch
        {
            requests.RemoveAt(index);
            throw;
        }
    }

    private Request? TryTake(int index)
    {
        if (!IsComplete(index))
        {
            return null;
        }
        Request request = requests[index];
        requests.RemoveAt(index);
        return request;
    }

    /// <summary>
    /// Waits for a request, and gives its index. Gives -1 at once where the caller must poll: MPI cannot wait for a
    /// request that is the program's own, or that the watcher has.
    /// </summary>
    private int WaitInMpi()
    {
        if (requests.Count == 0)
        {
            throw new InvalidOperationException("The list has no request to wait for.");
        }
        int FirstComplete() => requests.FindIndex(static request => request.Transfer is { IsComplete: true });
        int known = FirstComplete();
        if (known >= 0 || requests.Exists(static request => request.Transfer is null or { IsWatched: true }))
        {
            return known;
        }
        Environment.RequireRunning();
        (pending ??= []).WaitSome(requests);
        return FirstComplete();
    }
}
