using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace MPI.Calls;

/// <summary>
/// One of the clients that together call services on the other group of an intercommunicator. All clients make the same
/// calls in the same order.
/// </summary>
public sealed unsafe class CallClient : IDisposable
{
    private readonly Intercommunicator servers;
    private nint handle;

    // Set while Start runs its function, which makes the proxies start their calls instead of waiting.
    private List<StartedCall>? started;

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

    /// <summary>Guards the library's client, which serves one thread at a time.</summary>
    internal Lock Gate { get; } = new();

    /// <summary>
    /// An object whose methods call the servers, and throw <see cref="CallException"/> on a failure. One that returns
    /// nothing does not wait, and its failure is thrown by the next call that waits, or by <see cref="Stop"/>.
    /// </summary>
    /// <param name="name">The service's name; by default that of the interface, without its leading I.</param>
    public TService Proxy<TService>(string? name = null) where TService : class
    {
        var contract = new Contract(typeof(TService), name, servers, atServer: false);
        using var arena = new Arena();
        nint proxy;
        lock (Gate)
        {
            RequireConnected();
            CallException.Check(Library.dunlin_bind(handle, contract.Declare(arena, run: null, state: 0), out proxy));
        }
        var indices = contract.Signatures.Index().ToDictionary(each => each.Item.Method, each => each.Index);
        TService service = DispatchProxy.Create<TService, Forwarder>();
        ((Forwarder)(object)service).Target = (method, arguments) =>
            Call(proxy, indices[method], contract.Signatures[indices[method]], arguments);
        return service;
    }

    /// <summary>Starts a call without waiting for it: <c>client.Start(() => solver.Step(values))</c>.</summary>
    /// <param name="call">Makes one call through a proxy of this client, and returns what that returns.</param>
    public PendingCall<TResult> Start<TResult>(Func<TResult> call) => new(Record(() => call(), typeof(TResult)));

    /// <summary>Starts a call that has no results. It completes when all servers have run it.</summary>
    /// <param name="call">Makes one call through a proxy of this client.</param>
    public PendingCall Start(Action call) => new(Record(call, null));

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
                CallException.Check(Library.dunlin_stop(Interlocked.Exchange(ref handle, 0)));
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

    private void RequireConnected()
    {
        Environment.RequireRunning();
        ObjectDisposedException.ThrowIf(handle == 0, this);
    }

    private StartedCall Record(Action call, Type? resultType)
    {
        lock (Gate)
        {
            List<StartedCall>? outer = started;
            List<StartedCall> calls = started = [];
            try
            {
                call();
            }
            finally
            {
                started = outer;
            }
            if (calls is not [var only] || resultType?.IsAssignableFrom(only.Signature.Method.ReturnType) == false)
            {
                throw new ArgumentException(
                    "Start needs a function that makes one call of this client and returns its results.", nameof(call));
            }
            return only;
        }
    }

    private object? Call(nint proxy, int method, Signature signature, object?[] arguments)
    {
        using var arena = new Arena();
        Library.Value* values = signature.Arguments.Write(arena, arguments);
        lock (Gate)
        {
            RequireConnected();
            if (started is null)
            {
                return signature.Receive(results => Library.dunlin_call(proxy, method, values, results));
            }
            started.Add(new(Gate, Library.dunlin_start(proxy, method, values), signature));
            return signature.Join(new object?[signature.Results.Count]);
        }
    }

    [SuppressMessage("Performance", "CA1852", Justification = "DispatchProxy derives from it at run time.")]
    internal class Forwarder : DispatchProxy
    {
        public Func<MethodInfo, object?[], object?>? Target { get; set; }

        protected override object? Invoke(MethodInfo? targetMethod, object?[]? args) =>
            Target!(targetMethod!, args ?? []);
    }
}
