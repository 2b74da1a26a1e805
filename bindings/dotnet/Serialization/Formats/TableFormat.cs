using System.Collections;
using System.Runtime.Serialization;

namespace MPI;

/// <summary>What a hash table holds. A set has no values, and a comparer is null where it is the default one.</summary>
/// <param name="Comparers">That of the keys, and for some tables that of the values.</param>
/// <param name="Keys">In the table's order.</param>
/// <param name="Values">In the same order.</param>
internal readonly record struct Entries<TKey, TValue>(object?[] Comparers, TKey[] Keys, TValue[] Values)
{
    public IEqualityComparer<TKey>? Comparer => (IEqualityComparer<TKey>?)Comparers[0];

    public IEnumerable<KeyValuePair<TKey, TValue>> Pairs => Keys.Zip(Values, KeyValuePair.Create);
}

/// <summary>
/// Hash codes differ between processes, so a hash table travels as its entries. The receiver makes a new table of them
/// and copies its fields into the object that the graph already refers to. That serves immutable tables, cycles and
/// derived classes alike. The fields of a derived class travel as usual.
/// </summary>
/// <param name="type">The exact type.</param>
/// <param name="table">The runtime's class, which is that type or a base class of it.</param>
/// <param name="take">Gives the entries of a table.</param>
/// <param name="make">Gives a new table, and the number of its keys.</param>
internal sealed class TableFormat<TKey, TValue>(
    Type type,
    Type table,
    Func<object, Entries<TKey, TValue>> take,
    Func<Entries<TKey, TValue>, (object Table, int Count)> make)
    : FieldFormat(
        type,
        TypeLayout.OfContents(type, omitted: table),
        $"{table.Name} {TypeLayout.Of<TKey>().Fingerprint} {TypeLayout.Of<TValue>().Fingerprint}")
{
    // Filling a table with this many keys of one hash code takes about a millisecond.
    private const int MostCollisions = 500;

    private readonly Action<object, object> copy = Fields.Copier(table);

    public override void WriteBody(GraphWriter writer, object contents)
    {
        base.WriteBody(writer, contents);
        (object?[] comparers, TKey[] keys, TValue[] values) = take(contents);
        if (comparers[0] == EqualityComparer<TKey>.Default)
        {
            comparers[0] = null;
        }
        if (keys is string[] && comparers[0] is ReferenceEqualityComparer)
        {
            throw new SerializationException($"A {Type} compares its keys by reference, but strings travel by value.");
        }
        writer.WritePart(comparers);
        writer.WritePart(keys);
        writer.WritePart(values);
    }

    public override object ReadHead(GraphReader reader) => new Received(this);

    public override void ReadBody(GraphReader reader, object head)
    {
        base.ReadBody(reader, head);
        ((Received)head).Entries = new(reader.ReadKeys<object?>(), reader.ReadKeys<TKey>(), reader.ReadPart<TValue>());
    }

    private Entries<TKey, TValue> Take(object instance) => take(instance);

    private void Fill(object instance, Entries<TKey, TValue> entries)
    {
        (object made, int count) = make(entries);
        if (count != entries.Keys.Length)
        {
            throw new SerializationException(
                $"Of the {entries.Keys.Length} keys of a {Type}, only {count} differ here. " +
                "Did a key change after it was added, or does its equality rest on a [NonSerialized] field?");
        }
        copy(instance, made);
    }

    private sealed class Received(TableFormat<TKey, TValue> format)
        : UnfinishedTable(format.Allocate(), format.Callbacks, format.Callbacks.MakeLate)
    {
        public Entries<TKey, TValue> Entries { get; set; }

        protected override bool HasConstantHashes =>
            (typeof(TKey).IsPrimitive || typeof(TKey) == typeof(string)) && Entries.Comparers is [null];

        protected override void TakeEntries() => Entries = format.Take(Instance);

        protected override void Fill() => format.Fill(Instance, Entries);

        protected override int HashKeys(out bool allCollide)
        {
            HashCode all = default;
            int? first = null;
            allCollide = Entries.Keys.Length > MostCollisions;
            foreach (TKey key in Entries.Keys)
            {
                int hash = key is null ? 0 : Entries.Comparers[0] switch
                {
                    IEqualityComparer<TKey> comparer => comparer.GetHashCode(key),
                    IEqualityComparer comparer => comparer.GetHashCode(key),
                    _ => EqualityComparer<TKey>.Default.GetHashCode(key),
                };
                all.Add(hash);
                allCollide &= hash == (first ??= hash);
            }
            return all.ToHashCode();
        }
    }
}
