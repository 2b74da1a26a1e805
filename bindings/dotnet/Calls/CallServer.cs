using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.InteropServices;

namespace MPI.Calls;

/// <summary>One of the servers that answer the collective calls of the other group of an intercommunicator.</summary>
/// <param name="clients">The intercommunicator. Objects travel through its <see cref="Serialization"/>.</param>
public sealed unsafe class CallServer(Intercommunicator clients)
{
    private readonly List<Offer> offers = [];
    private RunningCall? running;

    /// <summary>
    /// For a running method: whether a client has given up the call. The servers may learn that at different times.
    /// </summary>
    /// <remarks>
    /// Once it is true, the method's <see cref="CancellationToken"/> is cancelled. At <see cref="Threading.Multiple"/>
    /// that happens by itself; below, no other thread may call MPI, so the method must ask.
    /// </remarks>
    public bool IsCallCancelled => Running.PollCancelled();

    private RunningCall Running =>
        running ?? throw new InvalidOperationException("No method of this server is running.");

    /// <summary>
    /// Offers the methods of the interface <typeparamref name="TService"/>. All servers add the same ones.
    /// </summary>
    /// <param name="implementation">Runs the calls, on the thread that serves.</param>
    /// <param name="name">The service's name; by default that of the interface, without its leading I.</param>
    public CallServer Add<TService>(TService implementation, string? name = null) where TService : class
    {
        ArgumentNullException.ThrowIfNull(implementation);
        offers.Add(new(this, new(typeof(TService), name, clients, atServer: true), implementation));
        return this;
    }

    /// <summary>
    /// Says which part of a method's distributed arrays this server gets, in place of an even block of the first axis.
    /// The servers' parts may overlap, and need not cover the array.
    /// </summary>
    /// <param name="method">The name of a method of the service that was added last.</param>
    /// <param name="chooser">
    /// Makes the part from the shape of the whole array. All servers run it together, whenever the exchange is planned.
    /// </param>
    /// <param name="argument">The place of one argument, from 0; by default all that are distributed arrays.</param>
    public CallServer Choose(string method, Func<IReadOnlyList<long>, ArrayPart> chooser, int? argument = null)
    {
        ArgumentNullException.ThrowIfNull(chooser);
        if (offers is not [.., Offer last] || running is not null)
        {
            throw new InvalidOperationException("Parts are chosen after a service is added, and before it is served.");
        }
        foreach (Signature signature in last.Contract.Named(method))
        {
            foreach (int place in signature.Arguments.Distributed(argument, $"arguments of {method}"))
            {
                signature.Arguments[place].Chooser = chooser;
            }
        }
        return this;
    }

    /// <summary>
    /// For a running method: has the servers choose their parts anew, in the calls that the clients make once they have
    /// waited for this one.
    /// </summary>
    public void ChooseAgain() => Running.ChooseAgain();

    /// <summary>Answers calls until the clients stop. An exception in a method goes to the clients.</summary>
    /// <exception cref="CallException">The two groups could not connect.</exception>
    public void Serve()
    {
        using var arena = new Arena();
        Library.Service[] services = [.. offers.Select(
            offer => offer.Contract.Declare(arena, offer.Contract.Signatures, &Run, arena.Keep(offer)))];
        Library.Failure* failure =
            Library.dunlin_serve(clients.Handle, services.Length, (Library.Service*)arena.Pin(services));
        GC.KeepAlive(clients);
        foreach (Signature signature in offers.SelectMany(offer => offer.Contract.Signatures))
        {
            signature.Arguments.Release();
        }
        CallException.Check(failure);
    }

    [UnmanagedCallersOnly]
    private static Library.Failure* Run(Library.Invocation* call)
    {
        try
        {
            return ((Offer)GCHandle.FromIntPtr(call->State).Target!).Run(call);
        }
        catch (Exception exception)
        {
            return CallException.FailureOf(exception);
        }
    }

    [UnconditionalSuppressMessage("Trimming", "IL2072", Justification = Declarations.Kept)]
    private sealed class Offer(CallServer server, Contract contract, object implementation)
    {
        private readonly bool[] isAsyncVoid = Array.ConvertAll(contract.Signatures, signature =>
        {
            InterfaceMapping map = implementation.GetType().GetInterfaceMap(signature.Method.DeclaringType!);
            return AsyncLoop.IsAsyncVoid(map.TargetMethods[Array.IndexOf(map.InterfaceMethods, signature.Method)]);
        });

        public Contract Contract => contract;

        public Library.Failure* Run(Library.Invocation* call)
        {
            Signature signature = contract.Signatures[call->Method];
            object?[] arguments = signature.Arguments.Read(call->Arguments);
            object? returned;
            using (RunningCall running = server.running = new(call))
            {
                try
                {
                    arguments = signature.TakesToken ? [.. arguments, running.WatchForCancelling()] : arguments;
                    returned = signature.TaskKit is not null || isAsyncVoid[call->Method]
                        ? InvokeToTheEnd(signature, arguments)
                        : Invoke(signature, arguments);
                }
                finally
                {
                    server.running = null;
                }
            }
            using var arena = new Arena(Promise.UntilTheNextMethod, signature.Arguments);
            Library.Value* results = stackalloc Library.Value[signature.Results.Count];
            signature.Results.Write(arena, signature.Split(returned), results);
            return Library.dunlin_return(call, results);
        }

        private object? InvokeToTheEnd(Signature signature, object?[] arguments)
        {
            if (signature.TaskKit is not Kit kit)
            {
                AsyncLoop.RunAsyncVoid(() => Invoke(signature, arguments));
                return null;
            }
            Task task = null!;
            AsyncLoop.Run(() => task = (Task)Invoke(signature, arguments)!);
            return signature.Results.Count > 0 ? kit.ResultOf(task) : null;
        }

        private object? Invoke(Signature signature, object?[] arguments) =>
            signature.Method.Invoke(implementation, BindingFlags.DoNotWrapExceptions, null, arguments, null);
    }
}
