using System.Collections.Concurrent;
using System.ComponentModel;
using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using System.Runtime.Serialization;
using static System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes;

namespace MPI.Trimming;

/// <summary>
/// For the code that the package generates, and not for programs. A trimmed program has lost what reflection was not
/// seen to need, and one compiled ahead of time also lacks generic code for types that were not seen. Each method here
/// makes those tools keep what one type needs. Only such types may then travel: any other could lose fields in silence.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static partial class Declarations
{
    internal const string Kept = "A trimmed program comes here only with declared types, whose members are kept.";

    private const DynamicallyAccessedMemberTypes Data =
        PublicFields | NonPublicFields | PublicConstructors | NonPublicConstructors;

    // Null for a type that needs no generic format.
    private static readonly ConcurrentDictionary<Type, Func<ObjectFormat>?> Makers = new();
    private static readonly ConcurrentDictionary<string, Type> ByName = new();

    static Declarations()
    {
        if (AreRequired)
        {
            DeclareTheCommonest();
        }
    }

    /// <summary>Whether this is such a program. The package's targets say so, and Substitutions.xml folds it.</summary>
    public static bool AreRequired { get; } = AppContext.TryGetSwitch("MPI.DeclaredTypesOnly", out bool isOn) && isOn;

    /// <summary>Declares a type and its arrays.</summary>
    public static void Type<[DynamicallyAccessedMembers(Data)] T>()
    {
        TypeFacts.Learn<T>();
        Add(typeof(T));
        Add(typeof(T[]));
    }

    /// <summary>Keeps methods: callbacks, operators, or those of a service.</summary>
    public static void Methods<[DynamicallyAccessedMembers(PublicMethods | NonPublicMethods | Interfaces)] T>() =>
        GC.KeepAlive(typeof(T));

    /// <summary>Declares a list.</summary>
    public static void List<T>()
    {
        Type<List<T>>();
        Makers[typeof(List<T>)] = static () => new ListFormat<T>();
    }

    /// <summary>Declares a dictionary.</summary>
    public static void Dictionary<TKey, TValue>()
        where TKey : notnull
    {
        Type<Dictionary<TKey, TValue>>();
        Makers[typeof(Dictionary<TKey, TValue>)] =
            static () => Tables.ForDictionary<TKey, TValue>(typeof(Dictionary<TKey, TValue>));
    }

    /// <summary>Declares a set.</summary>
    public static void HashSet<T>()
    {
        Type<HashSet<T>>();
        Makers[typeof(HashSet<T>)] = static () => Tables.ForHashSet<T>(typeof(HashSet<T>));
    }

    /// <summary>The format of a declared type that needs a generic one, or else null.</summary>
    internal static ObjectFormat? FormatOf(Type type) =>
        Makers.TryGetValue(type, out Func<ObjectFormat>? make) ? make?.Invoke() : throw Missing(type);

    internal static void Require(Type type)
    {
        if (!Makers.ContainsKey(type))
        {
            throw Missing(type);
        }
    }

    internal static Type? Find(string name) => ByName.GetValueOrDefault(name);

    internal static SerializationException Missing(Type type) => new(
        $"This program is trimmed, and {type} was not declared. See the build's warnings, " +
        "and name the type in [assembly: MPI.DeclareType].");

    private static void Add(Type type)
    {
        if (Makers.TryAdd(type, null))
        {
            ByName[TypeNames.Of(type)] = type;
        }
    }

    private static void DeclareTheCommonest()
    {
        Type<object>();
        Type<string>();
        Type<bool>();
        Type<char>();
        Type<byte>();
        Type<sbyte>();
        Type<short>();
        Type<ushort>();
        Type<int>();
        Type<uint>();
        Type<long>();
        Type<ulong>();
        Type<nint>();
        Type<nuint>();
        Type<float>();
        Type<double>();
        Type<Complex>();
        Array.ForEach(ComparerFormat.All, comparer => Add(comparer.GetType()));
    }
}
