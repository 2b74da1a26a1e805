using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Immutable;
using System.Dynamic;
using System.Reflection;

namespace MPI;

/// <summary>
/// The runtime's collections that are made anew from their entries; see <see cref="TableFormat{TKey, TValue}"/>.
/// The others, sorted ones included, hold nothing that depends on the process, and travel as their fields.
/// </summary>
internal static class Tables
{
    private static readonly Dictionary<string, string> Makers = new()
    {
        ["System.Collections.Generic.Dictionary`2"] = nameof(ForDictionary),
        ["System.Collections.Generic.HashSet`1"] = nameof(ForHashSet),
        ["System.Collections.Generic.OrderedDictionary`2"] = nameof(ForOrderedDictionary),
        ["System.Collections.Concurrent.ConcurrentDictionary`2"] = nameof(ForConcurrentDictionary),
        ["System.Collections.Concurrent.ConcurrentBag`1"] = nameof(ForConcurrentBag),
        ["System.Collections.Immutable.ImmutableDictionary`2"] = nameof(ForImmutableDictionary),
        ["System.Collections.Immutable.ImmutableDictionary`2+Builder"] = nameof(ForDictionaryBuilder),
        ["System.Collections.Immutable.ImmutableHashSet`1"] = nameof(ForImmutableHashSet),
        ["System.Collections.Immutable.ImmutableHashSet`1+Builder"] = nameof(ForHashSetBuilder),
        ["System.Collections.Frozen.FrozenDictionary`2"] = nameof(ForFrozenDictionary),
        ["System.Collections.Frozen.FrozenSet`1"] = nameof(ForFrozenSet),
        ["System.Collections.Hashtable"] = nameof(ForHashtable),
        ["System.Dynamic.ExpandoObject"] = nameof(ForExpando),
        ["System.Linq.Lookup`2"] = nameof(ForLookup),
    };

    /// <summary>The format of such a collection or of a class derived from one, or else null.</summary>
    public static ObjectFormat? FormatOf(Type type) =>
        RuntimeClass(type) is { } table
            ? Generics.Call<ObjectFormat>(
                typeof(Tables), Makers[Generics.DefinitionName(table)], table.GenericTypeArguments, type)
            : null;

    private static Type? RuntimeClass(Type type) =>
        Fields.Lineage(type).FirstOrDefault(each => Makers.ContainsKey(Generics.DefinitionName(each)));

    internal static TableFormat<TKey, TValue> ForDictionary<TKey, TValue>(Type type)
        where TKey : notnull => Format<Dictionary<TKey, TValue>, TKey, TValue>(
            type,
            table =>
            {
                Entries<TKey, TValue> entries = new([table.Comparer], new TKey[table.Count], new TValue[table.Count]);
                table.Keys.CopyTo(entries.Keys, 0);
                table.Values.CopyTo(entries.Values, 0);
                return entries;
            },
            entries =>
            {
                Dictionary<TKey, TValue> table = new(entries.Keys.Length, entries.Comparer);
                for (int i = 0; i < entries.Keys.Length; i++)
                {
                    table[entries.Keys[i]] = entries.Values[i];
                }
                return table;
            },
            table => table.Count);

    internal static TableFormat<T, byte> ForHashSet<T>(Type type) =>
        Set<HashSet<T>, T>(type, set => set.Comparer, (items, comparer) => new(items, comparer));

    // .NET 8, which this is compiled for, lacks the class.
    private static TableFormat<TKey, TValue> ForOrderedDictionary<TKey, TValue>(Type type)
    {
        Type table = RuntimeClass(type)!;
        PropertyInfo comparer = table.GetProperty("Comparer")!;
        ConstructorInfo constructor =
            table.GetConstructor([typeof(IEnumerable<KeyValuePair<TKey, TValue>>), comparer.PropertyType])!;
        return Map<IDictionary<TKey, TValue>, TKey, TValue>(
            type,
            instance => [comparer.GetValue(instance)],
            entries => (IDictionary<TKey, TValue>)constructor.Invoke(
                BindingFlags.DoNotWrapExceptions, null, [entries.Pairs, entries.Comparer], null));
    }

    private static TableFormat<TKey, TValue> ForConcurrentDictionary<TKey, TValue>(Type type)
        where TKey : notnull => Map<ConcurrentDictionary<TKey, TValue>, TKey, TValue>(
            type, table => [table.Comparer], entries => new(entries.Pairs, entries.Comparer));

    // A bag hashes nothing, but it keeps its items by thread. It gives the latest first.
    private static TableFormat<byte, T> ForConcurrentBag<T>(Type type) => Format<ConcurrentBag<T>, byte, T>(
        type, bag => new([null], [], bag.ToArray()), entries => new(Enumerable.Reverse(entries.Values)), _ => 0);

    private static TableFormat<TKey, TValue> ForImmutableDictionary<TKey, TValue>(Type type)
        where TKey : notnull => Map<ImmutableDictionary<TKey, TValue>, TKey, TValue>(
            type, table => [table.KeyComparer, table.ValueComparer], ToImmutable);

    private static TableFormat<TKey, TValue> ForDictionaryBuilder<TKey, TValue>(Type type)
        where TKey : notnull => Map<ImmutableDictionary<TKey, TValue>.Builder, TKey, TValue>(
            type, table => [table.KeyComparer, table.ValueComparer], entries => ToImmutable(entries).ToBuilder());

    private static ImmutableDictionary<TKey, TValue> ToImmutable<TKey, TValue>(Entries<TKey, TValue> entries)
        where TKey : notnull => ImmutableDictionary.CreateRange(
            entries.Comparer, (IEqualityComparer<TValue>?)entries.Comparers[1], entries.Pairs);

    private static TableFormat<T, byte> ForImmutableHashSet<T>(Type type) => Set<ImmutableHashSet<T>, T>(
        type, set => set.KeyComparer, (items, comparer) => items.ToImmutableHashSet(comparer));

    private static TableFormat<T, byte> ForHashSetBuilder<T>(Type type) => Set<ImmutableHashSet<T>.Builder, T>(
        type, set => set.KeyComparer, (items, comparer) => items.ToImmutableHashSet(comparer).ToBuilder());

    private static TableFormat<TKey, TValue> ForFrozenDictionary<TKey, TValue>(Type type)
        where TKey : notnull => Map<FrozenDictionary<TKey, TValue>, TKey, TValue>(
            type, table => [table.Comparer], entries => entries.Pairs.ToFrozenDictionary(entries.Comparer));

    private static TableFormat<T, byte> ForFrozenSet<T>(Type type) =>
        Set<FrozenSet<T>, T>(type, set => set.Comparer, (items, comparer) => items.ToFrozenSet(comparer));

    private static TableFormat<object, object?> ForHashtable(Type type)
    {
        PropertyInfo comparer = typeof(Hashtable).GetProperty("EqualityComparer", Fields.Declared)!;
        return Format<Hashtable, object, object?>(
            type,
            table => new([comparer.GetValue(table)], [.. table.Keys.Cast<object>()], [.. table.Values.Cast<object?>()]),
            entries =>
            {
                Hashtable table = new(entries.Keys.Length, (IEqualityComparer?)entries.Comparers[0]);
                foreach ((object key, object? value) in entries.Pairs)
                {
                    table[key] = value;
                }
                return table;
            },
            table => table.Count);
    }

    private static TableFormat<string, object?> ForExpando(Type type) => Map<ExpandoObject, string, object?>(
        type,
        _ => [null],
        entries =>
        {
            var expando = new ExpandoObject();
            foreach ((string name, object? value) in entries.Pairs)
            {
                expando.TryAdd(name, value);
            }
            return expando;
        });

    // The values of all groups are one part, and each key's count says how many are its own.
    private static TableFormat<(TKey Key, int Count), TValue> ForLookup<TKey, TValue>(Type type)
    {
        FieldInfo comparer = Fields.All(type).Single(field => field.FieldType == typeof(IEqualityComparer<TKey>));
        return Format<Lookup<TKey, TValue>, (TKey Key, int Count), TValue>(
            type,
            lookup => new(
                [null, comparer.GetValue(lookup)],
                [.. lookup.Select(group => (group.Key, group.Count()))],
                [.. lookup.SelectMany(group => group)]),
            entries => (Lookup<TKey, TValue>)entries.Keys
                .SelectMany(group => Enumerable.Repeat(group.Key, group.Count))
                .Zip(entries.Values)
                .ToLookup(pair => pair.First, pair => pair.Second, (IEqualityComparer<TKey>?)entries.Comparers[1]),
            lookup => lookup.Count);
    }

    private static TableFormat<TKey, TValue> Map<TTable, TKey, TValue>(
        Type type, Func<TTable, object?[]> comparersOf, Func<Entries<TKey, TValue>, TTable> make)
        where TTable : ICollection<KeyValuePair<TKey, TValue>> => Format(
            type,
            table =>
            {
                // One pass, since a concurrent table may change meanwhile.
                (TKey Key, TValue Value)[] pairs = [.. table.Select(pair => (pair.Key, pair.Value))];
                return new(
                    comparersOf(table),
                    Array.ConvertAll(pairs, pair => pair.Key),
                    Array.ConvertAll(pairs, pair => pair.Value));
            },
            make,
            table => table.Count);

    private static TableFormat<T, byte> Set<TSet, T>(
        Type type, Func<TSet, object> comparerOf, Func<T[], IEqualityComparer<T>?, TSet> make)
        where TSet : IReadOnlyCollection<T> => Format<TSet, T, byte>(
            type,
            set => new([comparerOf(set)], set.ToArray(), []),
            entries => make(entries.Keys, entries.Comparer),
            set => set.Count);

    // Which class a frozen collection has depends on its keys and comparer alone, so the new one has the sender's.
    private static TableFormat<TKey, TValue> Format<TTable, TKey, TValue>(
        Type type,
        Func<TTable, Entries<TKey, TValue>> take,
        Func<Entries<TKey, TValue>, TTable> make,
        Func<TTable, int> count) => new(
            type,
            RuntimeClass(type) is { IsAbstract: false } own ? own : type,
            table => take((TTable)table),
            entries => make(entries) is var table ? (table!, count(table)) : default);
}
