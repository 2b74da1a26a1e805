using System.Collections;
using System.Collections.Frozen;
using System.Collections.Immutable;
using System.Collections.Specialized;
using System.Data;
using System.Dynamic;
using System.Net;
using System.Numerics;
using System.Text;
using System.Text.RegularExpressions;
using System.Xml.Linq;

namespace MPI.Tests;

/// <summary>The runtime's own types go to the next rank, whose hash codes differ.</summary>
public class RuntimeTypeTests
{
    [Fact]
    public void ValuesAreEqualAndHashAlike()
    {
        object[] values =
        [
            new Uri("http://localhost/a?b"), new Uri("a/b", UriKind.Relative), new Version(1, 2, 3),
            BigInteger.Pow(7, 99), IPAddress.Parse("::2"), IPAddress.Loopback,
            new IPEndPoint(IPAddress.Parse("127.0.0.2"), 1),
            DateTimeOffset.UnixEpoch, TimeZoneInfo.Utc, 1.50m, (Int128)5, Tuple.Create("a", 1), typeof(List<Uri[,]>),
            typeof(Dictionary<,>), DBNull.Value, Type.Missing, XName.Get("{space}name"),
            StringComparer.InvariantCulture, System.Globalization.CultureInfo.InvariantCulture, Encoding.UTF8,
        ];
        HashSet<object> mine = [.. values];
        Assert.All(Passed(values), value => Assert.Contains(value, mine));
    }

    [Fact]
    public void CollectionsKeepTheirComparers()
    {
        StringComparer anyCase = StringComparer.OrdinalIgnoreCase;
        Dictionary<string, int> map = new(anyCase) { ["key"] = 1 };
        Assert.Same(anyCase, Passed(map).Comparer);
        Assert.Equal(1, Passed(map)["KEY"]);
        Assert.Equal(1, Passed(map.ToFrozenDictionary(anyCase))["KEY"]);
        Assert.Equal(1, Passed(new SortedList<string, int>(map, anyCase))["KEY"]);
        Assert.Equal(1, Passed(new Hashtable(map, anyCase))["KEY"]);
        Assert.Equal("1", Passed(new NameValueCollection { ["key"] = "1" })["KEY"]);
        Assert.Equal(["a", "A"], Passed(Enumerable.ToLookup(["a", "b", "A"], key => key, anyCase))["A"]);
        Assert.Same(anyCase, Passed(ImmutableDictionary.Create<int, string>(null, anyCase)).ValueComparer);

        var queue = new PriorityQueue<int, string>([(1, "B"), (2, "a")], anyCase);
        Assert.Equal(2, Passed(queue).Dequeue());
    }

    [Fact]
    public void ImmutableCollectionsCanGrowAndShrink()
    {
        Assert.Same(ImmutableList<int>.Empty, Passed(ImmutableList<int>.Empty));
        Assert.Equal([2, 3], Passed(ImmutableList.Create(1, 2)).Add(3).RemoveAt(0));
        Assert.Equal(["b"], Passed(ImmutableHashSet.Create("a")).Add("b").Remove("a"));
        Assert.Equal(["b"], Passed(ImmutableSortedSet.Create("a")).Add("b").Remove("a"));
        Assert.True(Passed(default(ImmutableArray<string>)).IsDefault);
    }

    [Fact]
    public void TheNodesOfALinkedListStayItsOwn()
    {
        LinkedList<int> list = new(Enumerable.Range(0, 10_000));
        (LinkedList<int> copy, LinkedListNode<int> last) = Passed((list, list.Last!));
        copy.Remove(last);
        Assert.Equal(Enumerable.Range(0, 9_999), copy);
    }

    [Fact]
    public void LargerTypesStillWork()
    {
        using var table = new DataTable();
        table.Columns.Add("n", typeof(int));
        table.Rows.Add(5);
        Assert.Equal(5, Passed(table).Rows[0]["n"]);

        var expando = new ExpandoObject();
        expando.TryAdd("name", 1);
        Assert.Equal(expando, Passed(expando));
        Assert.Equal("1", Passed(XElement.Parse("<a><b>1</b></a>")).Element("b")!.Value);
        Assert.Equal("AA", Passed(new Regex("a+", RegexOptions.IgnoreCase)).Match("bAA").Value);
        Assert.Equal(new Random(1).Next(), Passed(new Random(1)).Next());
        Assert.Equal("ab", Passed(new StringBuilder("a")).Append('b').ToString());
        Assert.Equal([2, 3], Passed(new[] { 1, 2, 3 }.AsMemory(1)).ToArray());
        Assert.Equal(new BitArray([true, false]), Passed(new BitArray([true, false])));
    }

    private static T Passed<T>(T value)
    {
        World.SendReceive(value, Next, 0, Previous, 0, out T copy);
        return copy;
    }
}
