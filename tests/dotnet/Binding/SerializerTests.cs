using System.Collections;
using System.Runtime.Serialization;
using System.Text.Json;
using MessagePack;

namespace MPI.Tests;

[Trait("needs", "solitude")]
public class SerializerTests
{
    private interface IShape
    {
        double Area { get; }
    }

    [Fact]
    public void PrivateFieldsTravelWithoutAConstructor()
    {
        Account copy = Sent(new Account(secret: 21));
        Assert.Equal((42, null, true), (copy.Doubled, copy.Cache, copy.Restored));
    }

    [Fact]
    public void DerivedTypesAreKept()
    {
        IShape[] shapes = [new Square(2), new Circle(1), null!, new Square(3)];
        Assert.Equal(shapes, Sent(shapes));
        object?[] things = [1, 2L, "three", 4.0m, FileMode.Append, new List<Square> { new(5) }, null, (6, "six")];
        Assert.Equal(things, Sent(things));
    }

    [Fact]
    public void CollectionsAndFrameworkTypesTravel()
    {
        static void Same<T>(T value) => Assert.Equal(value, Sent(value));

        Same(new Dictionary<Square, HashSet<string>> { [new(1)] = ["a", "b"] });
        Same<IReadOnlyList<int?>>([1, null]);
        Same(new Tally { ["x"] = 1 });
        Same(new Hashtable { [1] = "one" });
        Same(new LinkedList<Uri>([new("file:///data")]));
        Same(new Stack<string>(["bottom", "top"]));
        Same(new[,] { { 1.0, 2 }, { 3, 4 } });
        Same<int[][]>([[], [1]]);
        Same(Enumerable.Range(0, 600_000).ToArray());
        Same(new { Name = "anonymous", Kind = typeof(int) });
        Assert.Equal(DateTimeKind.Local, Sent(new List<DateTime> { DateTime.Now })[0].Kind);
        Assert.Equal("lost", Sent<Exception>(new IOException("lost")).Message);
    }

    [Fact]
    public void SharedReferencesAndCyclesAreKept()
    {
        var root = new Node();
        var child = new Node { Parent = root };
        root.Children.AddRange(child, child);
        Node copy = Sent(root);
        Assert.Same(copy.Children[0], copy.Children[1]);
        Assert.Same(copy, copy.Children[0].Parent);

        List<Node> children = Sent(root.Children);
        Assert.Same(children, children[0].Parent!.Children);
    }

    [Fact]
    public void NestingIsBoundedByTheStackAlone()
    {
        static Node Chain(int length) =>
            Enumerable.Range(1, length).Aggregate(new Node(), (parent, _) => new Node { Parent = parent });

        int length = 0;
        for (Node? node = Sent(Chain(1000)).Parent; node is not null; node = node.Parent)
        {
            length++;
        }
        Assert.Equal(1000, length);
        Assert.Throws<SerializationException>(() => Sent(Chain(200_000)));
    }

    [Fact]
    public void MessagePackAttributesAreHonoured() => Assert.Equal(new(1, 0), Sent(new Keyed(1, 2)));

    [Fact]
    public void WhatCannotTravelIsNamed()
    {
        var error = Assert.Throws<SerializationException>(() => Sent(new List<Func<int>> { () => 1 }));
        Assert.Contains("System.Func", error.Message, StringComparison.Ordinal);

        Dictionary<int, object> loop = [];
        loop[0] = loop;
        error = Assert.Throws<SerializationException>(() => Sent(loop));
        Assert.Contains("reachable from its own items", error.Message, StringComparison.Ordinal);

        World.Send("text", 0, 0);
        error = Assert.Throws<SerializationException>(() => World.Receive<Node>(0, 0));
        Assert.Contains(nameof(Node), error.Message, StringComparison.Ordinal);
    }

    [Fact]
    public void AnotherSerializerServesACommunicatorAndThoseMadeFromIt()
    {
        using var parent = (Communicator)World.Clone();
        parent.Serialization.Serializer = new Json();
        using Communicator child = parent.Split(0, 0)!;
        child.Send(new Square(2), 0, 0);
        byte[]? bytes = null;
        child.Receive(0, 0, ref bytes);
        Assert.Equal("""{"Side":2,"Area":4}"""u8, bytes);
        Assert.Equal([new Square(3)], child.Allgather(new Square(3)));
        Assert.Same(ObjectSerializer.Default, World.Serialization.Serializer);
    }

    private static T Sent<T>(T value)
    {
        World.SendReceive(value, 0, 0, out T copy);
        return copy;
    }

    [MessagePackObject]
    public sealed record Keyed([property: Key(0)] int Kept, [property: IgnoreMember] int Dropped)
    {
        [SerializationConstructor]
        public Keyed(int kept)
            : this(kept, 0)
        {
        }
    }

    private sealed record Square(double Side) : IShape
    {
        public double Area => Side * Side;
    }

    private readonly record struct Circle(double Area) : IShape;

    private sealed class Tally : Dictionary<string, int>;

    private sealed class Node
    {
        public Node? Parent { get; init; }

        public List<Node> Children { get; } = [];
    }

    private class Holder(int value)
    {
        public int Doubled => 2 * value;
    }

    private sealed class Account(int secret) : Holder(secret)
    {
        [field: NonSerialized]
        public string? Cache { get; } = "local";

        public bool Restored { get; private set; }

        [OnDeserialized]
        private void Restore(StreamingContext context) => Restored = true;
    }

    private sealed class Json : ISerializer
    {
        public void Serialize<T>(Stream stream, T value) => JsonSerializer.Serialize(stream, value);

        public T Deserialize<T>(Stream stream) => JsonSerializer.Deserialize<T>(stream)!;
    }
}
