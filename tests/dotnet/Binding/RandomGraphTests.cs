using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Collections.Specialized;
using System.Runtime.Serialization;

#pragma warning disable SYSLIB0050

namespace MPI.Tests;

/// <summary>
/// Seeded random graphs go round the ranks, whose hash codes differ. Each vertex keeps its edges in one of the
/// runtime's collections, and has one of the ways to be hashed and serialized.
/// </summary>
public class RandomGraphTests
{
    private static readonly Func<Vertex[], object>[] Sequences =
    [
        edges => edges,
        edges => edges.ToList(),
        edges => new LinkedList<Vertex>(edges),
        edges => new Queue<Vertex>(edges),
        edges => new Stack<Vertex>(edges),
        edges => new ArrayList(edges),
        edges => new Queue(edges),
        edges => new ObservableCollection<Vertex>(edges),
        edges => edges.AsReadOnly(),
        edges => new ArraySegment<Vertex>([null!, .. edges], 1, edges.Length),
        edges => new ConcurrentQueue<Vertex>(edges),
        edges => new ConcurrentStack<Vertex>(edges),
        edges => new ConcurrentBag<Vertex>(edges),
        edges => edges.ToImmutableArray(),
        edges => edges.ToImmutableList(),
        edges => ImmutableQueue.Create(edges),
        edges => ImmutableStack.Create(edges),
        edges => new SortedSet<Vertex>(edges, new ById()),
        edges => edges.ToImmutableSortedSet(new ById()),
        edges => new SortedDictionary<Vertex, Vertex>(edges.ToDictionary(edge => edge), new ById()),
        edges => new SortedList<Vertex, Vertex>(edges.ToDictionary(edge => edge), new ById()),
        edges => edges.ToImmutableSortedDictionary(edge => edge, edge => edge, new ById()),
        edges => edges.ToDictionary(edge => $"{edge.Id}").Values,
    ];

    private static readonly Func<Dictionary<Vertex, Vertex>, object>[] Tables =
    [
        map => map,
        map => map.AsReadOnly(),
        map => new DerivedMap(map),
        map => new OrderedDictionary<Vertex, Vertex>(map, map.Comparer),
        map => new ConcurrentDictionary<Vertex, Vertex>(map, map.Comparer),
        map => map.ToImmutableDictionary(map.Comparer),
        map => map.ToImmutableDictionary(map.Comparer).ToBuilder(),
        map => map.ToFrozenDictionary(map.Comparer),
        map => map.Keys.ToHashSet(map.Comparer),
        map => map.Keys.ToImmutableHashSet(map.Comparer),
        map => map.Keys.ToImmutableHashSet(map.Comparer).ToBuilder(),
        map => map.Keys.ToFrozenSet(map.Comparer),
        map => map.Keys.ToLookup(key => key, map.Comparer),
        map => Filled(new Hashtable(map.Comparer as ById), map),
        map => Filled(new OrderedDictionary(map.Comparer as ById), map),
        map => Filled(new HybridDictionary(), map),
    ];

    [Fact]
    public void EveryEdgeArrivesAndCanBeLookedUp()
    {
        for (int seed = 0; seed < 300; seed++)
        {
            object root = Draw(new(seed));
            World.SendReceive(root, Next, 0, Previous, 0, out object copy);
            try
            {
                Compare(root, copy);
            }
            catch (Exception difference)
            {
                throw new InvalidDataException($"The graph of seed {seed} differs.", difference);
            }
        }
    }

    /// <summary>Gives the edges of a vertex, so that a cycle is entered at a collection.</summary>
    private static object Draw(Random random)
    {
        Vertex[] vertices = [.. Enumerable.Range(0, random.Next(1, 40)).Select(id => random.Next(5) switch
        {
            0 => new Vertex(id),
            1 => new NamedVertex(id),
            2 => new RestoredVertex(id),
            3 => new ConstructedVertex(id),
            _ => new ProxiedVertex(id),
        })];
        int mostEdges = random.Next(2, 14);
        bool hasCycles = random.Next(4) > 0;
        foreach (Vertex vertex in vertices)
        {
            Vertex[] targets = hasCycles ? vertices : vertices[(vertex.Id + 1)..];
            Vertex[] edges = targets is [] ? [] : [.. random.GetItems(targets, random.Next(mostEdges)).Distinct()];
            ById? comparer = random.Next(2) == 0 ? new() : null;
            vertex.Edges = random.Next(2) == 0
                ? random.GetItems(Sequences, 1)[0](edges)
                : random.GetItems(Tables, 1)[0](edges.ToDictionary(edge => edge, comparer));
        }
        return random.Next(2) == 0 ? vertices[0].Edges : new[] { vertices[0] };
    }

    private static void Compare(object root, object rootsCopy)
    {
        Dictionary<int, Vertex> copies = [];
        Queue<(object Sent, object Got)> pending = new([(root, rootsCopy)]);
        while (pending.TryDequeue(out (object Sent, object Got) edges))
        {
            Assert.IsType(edges.Sent.GetType(), edges.Got);
            Assert.Equal(Targets(edges.Sent).Select(each => each.Id), Targets(edges.Got).Select(each => each.Id));
            foreach ((Vertex sent, Vertex got) in Targets(edges.Sent).Zip(Targets(edges.Got)))
            {
                Assert.IsType(sent.GetType(), got);
                Assert.True(Finds(edges.Got, got), $"A {edges.Got.GetType()} cannot find its {got.GetType()}.");
                Assert.Equal(Finds(edges.Sent, new(sent.Id)), Finds(edges.Got, new(sent.Id)));
                if (got is RestoredVertex restored)
                {
                    Assert.Equal(Targets(sent.Edges).Count(), restored.DegreeInCallback);
                }
                if (copies.TryAdd(got.Id, got))
                {
                    pending.Enqueue((sent.Edges, got.Edges));
                }
                Assert.Same(copies[got.Id], got);
            }
        }
    }

    /// <summary>In the collection's order, if it promises one.</summary>
    private static IEnumerable<Vertex> Targets(object edges)
    {
        IEnumerable<Vertex> targets = ((IEnumerable)edges).Cast<object>().Select(item => item switch
        {
            KeyValuePair<Vertex, Vertex> pair => pair.Value,
            DictionaryEntry entry => (Vertex)entry.Value!,
            IGrouping<Vertex, Vertex> group => group.Single(),
            _ => (Vertex)item,
        });
        bool followsHashCodes = edges is Hashtable or HybridDictionary or ConcurrentDictionary<Vertex, Vertex>
            or ImmutableDictionary<Vertex, Vertex> or ImmutableDictionary<Vertex, Vertex>.Builder
            or ImmutableHashSet<Vertex> or ImmutableHashSet<Vertex>.Builder
            or FrozenDictionary<Vertex, Vertex> or FrozenSet<Vertex>;
        return followsHashCodes ? targets.OrderBy(target => target.Id) : targets;
    }

    private static bool Finds(object edges, Vertex key) => edges switch
    {
        IDictionary table => table.Contains(key),
        ILookup<Vertex, Vertex> lookup => lookup.Contains(key),
        _ => ((IEnumerable)edges).Cast<Vertex>().Contains(key),
    };

    private static IDictionary Filled(IDictionary table, Dictionary<Vertex, Vertex> map)
    {
        map.Keys.ToList().ForEach(key => table.Add(key, key));
        return table;
    }

    /// <summary>Hashed by its identity.</summary>
    private class Vertex(int id)
    {
        public object Edges { get; set; } = null!;

        public int Id => id;
    }

    /// <summary>Hashed by another object, which is reached only after the edges.</summary>
    private class NamedVertex(int id) : Vertex(id)
    {
        private readonly Dictionary<string, string> attributes = new() { ["name"] = $"vertex {id}" };

        public override bool Equals(object? obj) =>
            obj is NamedVertex other && other.attributes["name"] == attributes["name"];

        public override int GetHashCode() => attributes["name"].GetHashCode(StringComparison.Ordinal);
    }

    /// <summary>Hashed by what its callback restores.</summary>
    private sealed class RestoredVertex(int id) : Vertex(id)
    {
        [NonSerialized]
        private int hash = HashCode.Combine(id);

        [field: NonSerialized]
        public int DegreeInCallback { get; private set; }

        public override bool Equals(object? obj) => obj is RestoredVertex other && other.Id == Id;

        public override int GetHashCode() => hash;

        [OnDeserialized]
        private void Restore(StreamingContext context) =>
            (hash, DegreeInCallback) = (HashCode.Combine(Id), Targets(Edges).Count());
    }

    private sealed class ConstructedVertex(int id) : NamedVertex(id), ISerializable
    {
        private ConstructedVertex(SerializationInfo info, StreamingContext context)
            : this(info.GetInt32("id")) => Edges = info.GetValue("edges", typeof(object))!;

        public void GetObjectData(SerializationInfo info, StreamingContext context)
        {
            info.AddValue("edges", Edges);
            info.AddValue("id", Id);
        }
    }

    private sealed class ProxiedVertex(int id) : NamedVertex(id), ISerializable
    {
        public void GetObjectData(SerializationInfo info, StreamingContext context)
        {
            info.SetType(typeof(Proxy));
            info.AddValue(nameof(Proxy.Edges), Edges);
            info.AddValue(nameof(Proxy.Id), Id);
        }

        private sealed class Proxy : IObjectReference
        {
            public object Edges = new();
            public int Id = -1;

            public object GetRealObject(StreamingContext context) => new ProxiedVertex(Id) { Edges = Edges };
        }
    }

    private sealed class DerivedMap(Dictionary<Vertex, Vertex> map) : Dictionary<Vertex, Vertex>(map, map.Comparer);

    /// <summary>Orders from the highest id down.</summary>
    private sealed class ById : EqualityComparer<Vertex>, IComparer<Vertex>
    {
        public int Compare(Vertex? x, Vertex? y) => y!.Id - x!.Id;

        public override bool Equals(Vertex? x, Vertex? y) => x!.Id == y!.Id;

        public override int GetHashCode(Vertex obj) => HashCode.Combine(obj.Id);
    }
}
