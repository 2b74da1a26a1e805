using System.Reflection;
using System.Runtime.InteropServices;

namespace MPI.Calls;

/// <summary>One of the servers that answer the collective calls of the other group of an intercommunicator.</summary>
/// <param name="clients">The intercommunicator. Objects travel through its <see cref="Serialization"/>.</param>
public sealed unsafe class CallServer(Intercommunicator clients)
{
    private readonly List<Offer> offers = [];

    /// <summary>
    /// Offers the methods of the interface <typeparamref name="TService"/>. All servers add the same ones.
    /// </summary>
    /// <param name="implementation">Runs the calls, on the thread that serves.</param>
    /// <param name="name">The service's name; by default that of the interface, without its leading I.</param>
    public CallServer Add<TService>(TService implementation, string? name = null) where TService : class
    {
        ArgumentNullException.ThrowIfNull(implementation);
        offers.Add(new(new(typeof(TService), name, clients, atServer: true), implementation));
        return this;
    }

    /// <summary>Answers calls until the clients stop. An exception in a method goes to the clients.</summary>
    /// <exception cref="CallException">The two groups could not connect.</exception>
    public void Serve()
    {
        using var arena = new Arena();
        List<GCHandle> handles = offers.ConvertAll(GCHandle.Alloc);
        try
        {
            Library.Service* services = arena.New<Library.Service>(offers.Count);
            for (int i = 0; i < offers.Count; i++)
            {
                services[i] = offers[i].Contract.Declare(arena, &Run, GCHandle.ToIntPtr(handles[i]));
            }
            CallException.Check(Library.dunlin_serve(clients.Handle, offers.Count, services));
            GC.KeepAlive(clients);
        }
        finally
        {
            handles.ForEach(handle => handle.Free());
        }
    }

    [UnmanagedCallersOnly]
    private static Library.Failure* Run(Library.Invocation* call)
    {
        using var arena = new Arena();
        try
        {
            var offer = (Offer)GCHandle.FromIntPtr(call->State).Target!;
            Signature signature = offer.Contract.Signatures[call->Method];
            object?[] arguments = signature.Arguments.Read(call->Arguments);
            object? returned = offer.Invoke(call->Method, arguments);
            return Library.dunlin_return(call, signature.Results.Write(arena, signature.Split(returned)));
        }
        catch (Exception exception)
        {
            return Library.dunlin_fail_with(arena.Text(CallException.Describe(exception)));
        }
    }

    private sealed class Offer(Contract contract, object implementation)
    {
        private readonly bool[] isAsyncVoid = Array.ConvertAll(contract.Signatures, signature =>
        {
            InterfaceMapping map = implementation.GetType().GetInterfaceMap(signature.Method.DeclaringType!);
            return AsyncLoop.IsAsyncVoid(map.TargetMethods[Array.IndexOf(map.InterfaceMethods, signature.Method)]);
        });

        public Contract Contract => contract;

        public object? Invoke(int method, object?[] arguments) =>
            isAsyncVoid[method] ? InvokeToTheEnd(method, arguments) : Start(method, arguments);

        private object? InvokeToTheEnd(int method, object?[] arguments)
        {
            AsyncLoop.RunAsyncVoid(() => Start(method, arguments));
            return null;
        }

        private object? Start(int method, object?[] arguments) => contract.Signatures[method].Method
            .Invoke(implementation, BindingFlags.DoNotWrapExceptions, null, arguments, null);
    }
}
