using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace MPI.Calls;

/// <summary>
/// All that collective calls need to have made at run time, or in a trimmed program declared. The rest is plain
/// reflection.
/// </summary>
internal static class Stubs
{
    public delegate object NewProxy(Func<string, object?[], object?> call);

    /// <summary>An object that hands each call on, as the method's name and its arguments.</summary>
    public static TService Proxy<TService>(Func<string, object?[], object?> call)
        where TService : class
    {
        if (Declarations.AreRequired)
        {
            return (TService)Declarations.StubOf<NewProxy>(typeof(TService))(call);
        }
        TService proxy = DispatchProxy.Create<TService, Forwarder>();
        ((Forwarder)(object)proxy).Target = call;
        return proxy;
    }

    public static Kit Kit(Type type) =>
        Declarations.AreRequired ? Declarations.StubOf<Kit>(type) : Generics.Make<Kit>(typeof(Kit<>), type);

    public static ArrayKit ArrayKit(Type type) => Declarations.AreRequired
        ? Declarations.StubOf<ArrayKit>(type)
        : Generics.Make<ArrayKit>(typeof(ArrayKit<>), type);

    [SuppressMessage("Performance", "CA1852", Justification = "DispatchProxy derives from it at run time.")]
    internal class Forwarder : DispatchProxy
    {
        public Func<string, object?[], object?>? Target { get; set; }

        protected override object? Invoke(MethodInfo? targetMethod, object?[]? args) =>
            Target!(targetMethod!.Name, args ?? []);
    }
}
