namespace MPI.Calls;

/// <summary>
/// One of the clients that together call services on the other group of an intercommunicator. All clients make the same
/// calls in the same order.
/// </summary>
public sealed unsafe class CallClient : IDisposable
{
    /// <summary>The number of this client's calls that the <see cref="CallPoller"/> has.</summary>
    internal int PolledCalls;

    // Set while Start runs its function, which makes the proxies start their calls instead of waiting.
    [ThreadStatic]
    private static Recording? recording;

    private readonly Intercommunicator servers;
    private readonly Dictionary<object, (Contract Contract, Dictionary<string, Bound> Methods)> proxies =
        new(ReferenceEqualityComparer.Instance);

    // Results may be received after the stop, so the declarations last until the last started call has ended too.
    private readonly Arena declarations = new();
    private readonly HashSet<StartedCall> cancellableCalls = [];
    private int unfinishedCalls;
    private nint handle;

    /// <summary>
    /// Connects, together with the other clients, to servers that are in <see cref="CallServer.Serve"/>.
    /// </summary>
    /// <param name="servers">The intercommunicator. Objects travel through its <see cref="Serialization"/>.</param>
    /// <exception cref="CallException">The two groups could not connect.</exception>
    public CallClient(Intercommunicator servers)
    {
        ArgumentNullException.ThrowIfNull(servers);
        CallException.Check(Library.dunlin_connect(servers.Handle, out handle));
        this.servers = servers;
    }

    /// <summary>
    /// How long after it began this client gives up each further call, and the stop, with
    /// <see cref="FailureCause.TimedOut"/>. With null, the default, or
    /// <see cref="Timeout.InfiniteTimeSpan"/> it waits as long as it takes.
    /// </summary>
    public TimeSpan? TimeLimit
    {
        get;
        set
        {
            bool isInfinite = value == Timeout.InfiniteTimeSpan;
            if (value <= TimeSpan.Zero && !isInfinite)
            {
                throw new ArgumentOutOfRangeException(nameof(value), value, "A time limit must be positive.");
            }
            lock (Gate)
            {
                RequireConnected();
                double seconds = isInfinite ? double.PositiveInfinity : value?.TotalSeconds ?? 0;
                CallException.CheckArguments(Library.dunlin_set_time_limit(handle, seconds));
                field = value;
            }
        }
    }

    /// <summary>Guards the library's client, which serves one thread at a time.</summary>
    internal Lock Gate { get; } = new();

    /// <summary>
    /// Whether a token may yet cancel a call. The library sees that only when it tests, so no wait may block in it.
    /// </summary>
    internal bool MayBeCancelled => cancellableCalls.Count > 0;

    private bool HasTimeLimit => TimeLimit > TimeSpan.Zero;

    /// <summary>An object whose methods call the servers, and throw <see cref="CallException"/> on a failure.</summary>
    /// <remarks>
    /// A method that returns a <see cref="Task"/> starts the call; leave its arrays unchanged until the task has ended.
    /// A last parameter may be a <see cref="CancellationToken"/>. A method with neither, that returns nothing, does not
    /// wait: its failure is thrown by the next call that waits, or by <see cref="Stop"/>.
    /// </remarks>
    /// <param name="name">The service's name; by default that of the interface, without its leading I.</param>
    public TService Proxy<TService>(string? name = null) where TService : class
    {
        var contract = new Contract(typeof(TService), name, servers, atServer: false);
        lock (Gate)
        {
            RequireConnected();
            var methods = contract.Signatures.ToDictionary(each => each.Method.Name, each => Bind(contract, each));
            TService proxy = Stubs.Proxy<TService>((method, arguments) => Call(methods[method], arguments));
            proxies.Add(proxy, (contract, methods));
            return proxy;
        }
    }

    /// <summary>
    /// Says which part of a method's distributed results this client gets in the calls that it makes from now on. The
    /// clients' parts may overlap, and need not cover the array.
    /// </summary>
    /// <param name="proxy">One that this client has made.</param>
    /// <param name="method">The name of one of its methods.</param>
    /// <param name="part">
    /// Null gives the default: the part that was passed as the first argument of the same shape, or else an even block
    /// of the first axis.
    /// </param>
    /// <param name="result">The place of one result, from 0; by default all that are distributed arrays.</param>
    public void Want(object proxy, string method, ArrayPart? part, int? result = null)
    {
        lock (Gate)
        {
            RequireConnected();
            if (!proxies.TryGetValue(proxy, out var service))
            {
                throw new ArgumentException("This client has not made that proxy.", nameof(proxy));
            }
            foreach (Signature signature in service.Contract.Named(method))
            {
                foreach (int place in signature.Results.Distributed(result, $"results of {method}"))
                {
                    CallException.CheckArguments(Library.dunlin_want(
                        service.Methods[signature.Method.Name].Proxy, 0, place, part is null ? null : part.Handle));
                }
            }
            GC.KeepAlive(part);
        }
    }

    /// <summary>Starts a call without waiting for it: <c>client.Start(() => solver.Step(values))</c>.</summary>
    /// <param name="call">Makes one call through a proxy of this client, and returns what that returns.</param>
    /// <param name="cancellationToken">Gives up the call, with <see cref="OperationCanceledException"/>.</param>
    public PendingCall<TResult> Start<TResult>(Func<TResult> call, CancellationToken cancellationToken = default) =>
        new(Record(() => call(), typeof(TResult), cancellationToken));

    /// <summary>Starts a call that has no results. It completes when all servers have run it.</summary>
    /// <param name="call">Makes one call through a proxy of this client.</param>
    /// <param name="cancellationToken">Gives up the call, with <see cref="OperationCanceledException"/>.</param>
    public PendingCall Start(Action call, CancellationToken cancellationToken = default) =>
        new(Record(call, null, cancellationToken));

    /// <summary>
    /// Waits until the servers have run every call, and ends their service. All clients stop together.
    /// </summary>
    /// <exception cref="CallException">A call without results failed, or other clients did not stop.</exception>
    public void Stop()
    {
        lock (Gate)
        {
            if (handle != 0)
            {
                Environment.RequireRunning();
                if (!HasTimeLimit)
                {
                    // Once the stop has begun, the servers cannot be told of a token.
                    foreach (StartedCall call in cancellableCalls)
                    {
                        call.TestUntilAnswered();
                    }
                }
                Library.Failure* failure = Library.dunlin_stop(Interlocked.Exchange(ref handle, 0));
                FreeIfDone();
                CallException.Check(failure);
            }
        }
    }

    /// <summary>
    /// Stops. So as not to hide an exception that is on its way, it prints a failure to standard error.
    /// </summary>
    public void Dispose()
    {
        try
        {
            Stop();
        }
        catch (Exception exception) when (exception is CallException or InvalidOperationException)
        {
            Console.Error.WriteLine(exception.Message);
        }
    }

    /// <summary>A started call says so once, and holds the gate.</summary>
    internal void Finished(StartedCall call)
    {
        if (MayBeCancelled)
        {
            cancellableCalls.Remove(call);
        }
        unfinishedCalls--;
        FreeIfDone();
    }

    private void FreeIfDone()
    {
        if (handle == 0 && unfinishedCalls == 0)
        {
            declarations.Dispose();
        }
    }

    private void RequireConnected()
    {
        Environment.RequireRunning();
        ObjectDisposedException.ThrowIf(handle == 0, this);
    }

    // Each method is bound alone, since a method and its asynchronous form have one name.
    private Bound Bind(Contract contract, Signature signature)
    {
        CallException.Check(Library.dunlin_bind(handle, contract.Declare(declarations, [signature]), out nint proxy));
        return new(proxy, signature);
    }

    private StartedCall Record(Action call, Type? resultType, CancellationToken token)
    {
        Recording? outer = recording;
        Recording own = recording = new(this, token);
        try
        {
            call();
        }
        finally
        {
            recording = outer;
        }
        if (own.Calls is not [var only] || resultType?.IsAssignableFrom(only.Signature.Method.ReturnType) == false)
        {
            throw new ArgumentException(
                "Start needs a function that makes one call of this client and returns its results.", nameof(call));
        }
        return only;
    }

    private object? Call(Bound method, object?[] arguments)
    {
        Signature signature = method.Signature;
        CancellationToken token = signature.TakesToken ? (CancellationToken)arguments[^1]! : default;
        if (recording is Recording own && own.Client == this)
        {
            own.Calls.Add(signature.TaskKit is null
                ? Send(method, arguments, Promise.None, [token, own.Token])
                : throw new ArgumentException($"{signature.Method.Name} returns a task, so it needs no Start."));
            return signature.NoResults;
        }

        // A call that waits in the library would keep the poller and the tokens from this client's other calls.
        bool mustStart = signature.TaskKit is not null || signature.TakesToken ||
            ((Volatile.Read(ref PolledCalls) > 0 || MayBeCancelled) && signature.Results.Count > 0);
        if (!mustStart)
        {
            return SendAndWait(method, arguments);
        }

        // The library may still read the arguments of a call that has been given up.
        Promise promise = token.CanBeCanceled || HasTimeLimit ? Promise.None : Promise.UntilTheEnd;
        StartedCall call = Send(method, arguments, promise, [token]);
        return signature.TaskKit is Kit kit ? kit.TaskOf(call) : call.Wait();
    }

    private StartedCall Send(Bound method, object?[] arguments, Promise promise, CancellationToken[] tokens)
    {
        using var arena = new Arena(promise);
        Library.Value* values = stackalloc Library.Value[method.Signature.Arguments.Count];
        method.Signature.Arguments.Write(arena, arguments, values);
        lock (Gate)
        {
            RequireConnected(arena);
            unfinishedCalls++;
            StartedCall call = new(this, Library.dunlin_start(method.Proxy, 0, values), method.Signature, tokens);
            if (call.IsCancellable)
            {
                cancellableCalls.Add(call);
            }
            return call;
        }
    }

    private object? SendAndWait(Bound method, object?[] arguments)
    {
        using var arena = new Arena();
        Library.Value* values = stackalloc Library.Value[method.Signature.Arguments.Count];
        Library.Received* results = stackalloc Library.Received[method.Signature.Results.Count];
        method.Signature.Arguments.Write(arena, arguments, values);
        lock (Gate)
        {
            RequireConnected(arena);
            return method.Signature.Receive(Library.dunlin_call(method.Proxy, 0, values, results), results);
        }
    }

    private void RequireConnected(Arena unsent)
    {
        if (handle == 0 || !Environment.IsRunning)
        {
            unsent.Recall();
            RequireConnected();
        }
    }

    private sealed record Bound(nint Proxy, Signature Signature);

    private sealed record Recording(CallClient Client, CancellationToken Token)
    {
        public List<StartedCall> Calls { get; } = [];
    }
}
