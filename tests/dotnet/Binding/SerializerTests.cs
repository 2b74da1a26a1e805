using System.Collections;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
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
    public void DepthTakesNoStack()
    {
        const int Length = 100_000;
        object? chain = null;
        for (int i = 0; i < Length; i++)
        {
            chain = (i % 5) switch
            {
                0 => new StrongBox<object?>(chain),
                1 => new[] { chain },
                2 => new Dictionary<int, object?> { [0] = chain },
                3 => new Lazy<object?>(chain),
                _ => (chain, i),
            };
        }

        int length = 0;
        for (chain = Sent(chain); chain is not null; length++)
        {
            chain = chain switch
            {
                StrongBox<object?> box => box.Value,
                object?[] array => array[0],
                Dictionary<int, object?> table => table[0],
                Lazy<object?> lazy => lazy.Value,
                _ => (((object?, int))chain).Item1,
            };
        }
        Assert.Equal(Length, length);
    }

    [Fact]
    public void ArraysKeepTheirBoundsAndTheirExactType()
    {
        var grid = (string[,])Array.CreateInstance(typeof(string), [2, 3], [-1, 5]);
        grid[0, 7] = "corner";
        string[,] copy = Sent(grid);
        Assert.Equal((-1, 5, "corner"), (copy.GetLowerBound(0), copy.GetLowerBound(1), copy[0, 7]));
        Assert.Equal(1, Sent(Array.CreateInstance(typeof(double), [3], [1])).GetLowerBound(0));
        Assert.Equal(4, Sent(new int[0, 4, 0, 1, 1]).GetLength(1));
        Assert.IsType<string[]>(Sent<object[]>(new[] { "covariant" }));
    }

    [Fact]
    public void StructsKeepEveryElementAndDropWhatIsNotSerialized()
    {
        var three = new Three<(string, int)?>();
        (three[0], three[2]) = (("a", 1), ("c", 3));
        Three<(string, int)?> copy = Sent(three);
        Assert.Equal([("a", 1), null, ("c", 3)], [.. copy]);
        Assert.Equal([new(1, 0)], Sent(new Gauge[] { new(1, 2) }));
    }

    [Fact]
    public void StringsArriveExactlyAndLongOnesStayShared()
    {
        string[] texts = ["", "\ud800 alone", "\0", new('x', 50_000), new('é', 50_000)];
        Assert.Equal(texts, Sent(texts));
        string[] twice = Sent(new[] { texts[3], texts[3] });
        Assert.Same(twice[0], twice[1]);
    }

    [Fact]
    public void TextAndBytesOfEveryLengthCrossTheBuffersEnd()
    {
        var random = new Random(1);
        (string Text, byte[] Bytes)[] pieces = [.. Enumerable.Range(0, 20_000).Select(i => (
            new string('a', random.Next(70)) + (i % 3 == 0 ? "é" : ""),
            random.GetItems<byte>([1, 2, 3, 200], random.Next(40))))];
        Assert.All(pieces.Zip(Sent(pieces)), pair =>
        {
            Assert.Equal(pair.First.Text, pair.Second.Text);
            Assert.Equal(pair.First.Bytes, pair.Second.Bytes);
        });
    }

    [Fact]
    public void TheValueOfANullableIsFoundWhateverItsAlignment()
    {
        (Odd? Odd, (Int128, string)? Wide, (byte, Gauge)? Narrow) sent = (new(7, 0), (8, "wide"), (9, new(1, 0)));
        Assert.Equal(sent, Sent(sent));
    }

    [Fact]
    public void TheReceiverMayAskForABaseTypeOrAClassOfItsOwn()
    {
        static TGot Received<TSent, TGot>(TSent value)
        {
            Request send = World.ImmediateSend(value, 0, 0);
            TGot got = World.Receive<TGot>(0, 0);
            send.Wait();
            return got;
        }

        Assert.Equal(new Square(2), Received<Square, IShape>(new(2)));
        Assert.Equal((1, "one"), Received<(int, string), object>((1, "one")));
        Assert.Equal([new Tile(2)], Received<List<Square>, List<Tile>>([new(2)]));
        var error = Assert.Throws<SerializationException>(() => Received<Square, Node>(new(2)));
        Assert.Matches("holds a .*Square where a .*Node is expected", error.Message);
        Assert.Throws<SerializationException>(() => Received<List<int>, List<float>>([1]));
        Assert.Throws<SerializationException>(() => Received<int, string>(7));
    }

    [Fact]
    public void AMessageThatIsCutShortIsRefused()
    {
        var stream = new MemoryStream();
        ObjectSerializer.Default.Serialize(stream, new Dictionary<string, Square[]> { ["é"] = [new(1)] });
        for (int length = 0; length < stream.Length; length++)
        {
            var cut = new MemoryStream(stream.GetBuffer(), 0, length);
            Assert.Throws<SerializationException>(() => ObjectSerializer.Default.Deserialize<object>(cut));
        }
    }

    [Fact]
    public void ObjectsMayFollowEachOtherInAStream()
    {
        var stream = new MemoryStream();
        ObjectSerializer.Default.Serialize(stream, "header");
        ObjectSerializer.Default.Serialize(stream, new Square(2));
        stream.Position = 0;
        Assert.Equal("header", ObjectSerializer.Default.Deserialize<string>(stream));
        Assert.Equal(new(2), ObjectSerializer.Default.Deserialize<Square>(stream));
    }

    [Fact]
    public void MessagePackAttributesAreHonoured()
    {
        Assert.Equal(new(1, 0), Sent(new Keyed(1, 2)));
        var node = new Node();
        (Keyed keyed, Node shared) = Sent((new Keyed(1, 2) { Member = node }, node));
        Assert.Same(shared, keyed.Member);
    }

    [Fact]
    public void ANullableKeepsAStructThatTheRuntimeLaysOut()
    {
        static void Check<TKept>(TKept kept) =>
            Assert.Equal([new(kept, 0), null], Sent<Loose<TKept>?[]>([new(kept, 9), null]));

        Check<byte>(1);
        Check<short>(0x102);
        Check<(byte, byte)>((1, 2));
        Check<(byte, byte, byte, byte, byte)>((1, 2, 3, 4, 5));
        Check<(short, short, short)>((1, 2, 3));
        Check((1, 2, 3));
        Check(Int128.MaxValue - 5);
        Check(((byte)1, "two"));
        Check((Int128.One, "two"));
    }

    [Fact]
    public unsafe void TheSenderIsToldWhatCannotTravel()
    {
        static void Refused(string words, object value) => Assert.Contains(
            words,
            Assert.Throws<SerializationException>(() => ObjectSerializer.Default.Serialize(Stream.Null, value)).Message,
            StringComparison.Ordinal);

        Refused("System.Func", new List<Func<int>> { () => 1 });
        Refused("System.Comparison", new SortedSet<int>(Comparer<int>.Create((x, y) => y - x)));
        Refused("System.Int32*", new int*[1]);
        Refused("GCHandle", new List<GCHandle> { default });
        Refused("SafeFileHandle", new Microsoft.Win32.SafeHandles.SafeFileHandle());
        Refused("HashSet`1[System.String]", new HashSet<string>(ReferenceEqualityComparer.Instance));
        Refused("Task", Task.FromResult("done"));
        Refused("Intracommunicator", (1, World));
        Refused("NameTable", new System.Xml.XmlDocument());

        var loop = new Keyed(1);
        loop.Member = loop;
        Refused("Keyed can be made only from its finished contents", loop);
        Assert.Equal("still works", Sent("still works"));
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

    [MessagePackObject]
    public sealed record Keyed([property: Key(0)] int Kept, [property: IgnoreMember] int Dropped)
    {
        [SerializationConstructor]
        public Keyed(int kept)
            : this(kept, 0)
        {
        }

        [Key(1)]
        public object? Member { get; set; }
    }

    [InlineArray(3)]
    private struct Three<T>
    {
        private T first;
    }

    private readonly record struct Gauge(int Kept, [field: NonSerialized] int Dropped);

    [StructLayout(LayoutKind.Sequential, Size = 9)]
    private readonly record struct Odd(int Kept, [field: NonSerialized] byte Dropped);

    [StructLayout(LayoutKind.Auto)]
    private readonly record struct Loose<T>(T Kept, [field: NonSerialized] byte Dropped);

    private sealed record Tile(double Side);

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
