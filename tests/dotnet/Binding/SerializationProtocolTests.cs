using System.Runtime.Serialization;
using System.Text.RegularExpressions;

#pragma warning disable SYSLIB0050, SYSLIB0051

namespace MPI.Tests;

/// <summary>The ways in which a type took part in BinaryFormatter's work.</summary>
[Trait("needs", "solitude")]
public class SerializationProtocolTests
{
    [Fact]
    public void CallbacksSeeTheWholeGraph()
    {
        var parent = new Parent();
        parent.Children.Add(new() { Parent = parent });
        parent.Children.Add(new() { Parent = parent });
        parent.Scale = 5;
        Assert.Equal([10, 10], Sent(parent).Children.Select(child => child.Cached));
        Assert.Equal(10, Sent(parent.Children.First()).Cached);
    }

    [Fact]
    public void EachCallbackRunsOnceAndInOrder()
    {
        var diary = new Diary();
        Diary copy = Sent(new[] { diary, diary })[0];
        Assert.Equal("serializing serialized ", diary.Local);
        Assert.Equal("deserializing deserialized graph ", copy.Local);
    }

    [Fact]
    public void TheCallbacksOfStructsRunWhereverTheyLie()
    {
        var two = new Doubling { Value = 2 };
        Assert.Equal(4, Sent(("field", two)).two.Twice);
        Assert.Equal([4, null], Sent(new Doubling?[] { two, null }).Select(each => each?.Twice));
        Assert.Equal(4, Sent(new Dictionary<int, Doubling> { [0] = two })[0].Twice);
        Assert.Equal(4, ((Doubling)Sent<object>(two)).Twice);
    }

    [Fact]
    public void AnObjectReferenceGivesWayToItsRealObject()
    {
        (Unit field, object[] array, HashSet<Unit> set) =
            Sent((Unit.Metre, new object[] { Unit.Metre }, new HashSet<Unit> { Unit.Metre }));
        Assert.All([field, array[0], set.Single()], unit => Assert.Same(Unit.Metre, unit));
        Assert.Same(Unit.Metre, Sent(Unit.Metre));
    }

    [Fact]
    public void AConstructorSeesFinishedContents() =>
        Assert.Equal(4, Sent(new Sum(new() { ["a"] = new() { Value = 2 } })).Total);

    [Fact]
    public void ExceptionsKeepTheirFieldsWithoutAConstructor()
    {
        var error = new Divergence(7, new ArgumentException("bad", "step")) { Data = { ["rank"] = 3 } };
        Divergence copy = Sent(error);
        Assert.Equal((7, "diverged", 3), (copy.Step, copy.Message, copy.Data["rank"]));
        Assert.Equal("step", Assert.IsType<ArgumentException>(copy.InnerException).ParamName);

        string pattern = "a(";
        var parseError = Assert.Throws<RegexParseException>(() => new Regex(pattern));
        Assert.Equal(parseError.Error, Sent(parseError).Error);
    }

    [Fact]
    public void AClassDerivedFromADictionaryKeepsItsOwnFields()
    {
        Modern modern = Sent(new Modern { ["a"] = 1, Title = "new" });
        Assert.Equal((1, "new"), (modern["a"], modern.Title));
        Classic classic = Sent(new Classic { ["a"] = 1, Title = "old" });
        Assert.Equal((1, "old", true), (classic["a"], classic.Title, classic.WasConstructed));
    }

    [Fact]
    public void KeysThatHaveBecomeEqualAreAnErrorAndNotALoss()
    {
        HashSet<Mutable> set = [new() { Id = 1 }, new() { Id = 2 }];
        set.Last().Id = 1;
        var error = Assert.Throws<SerializationException>(() => Sent(set));
        Assert.Contains("only 1 differ", error.Message, StringComparison.Ordinal);
    }

    [Fact]
    public void ATableFindsKeysThatItsOwnerRestores()
    {
        Mesh copy = Sent(new Mesh());
        Assert.Equal([0.5, 2.0, 0.5], copy.Points.Select(point => copy.Weights[point]));
    }

    private sealed class Point
    {
        [field: NonSerialized]
        public int Index { get; set; }

        public override int GetHashCode() => Index;
    }

    private sealed class Mesh
    {
        public Mesh() => Weights = Points.ToDictionary(point => point, _ => 0.5);

        public Point[] Points { get; } = [new() { Index = 0 }, new() { Index = 1 }, new() { Index = 2 }];

        public Dictionary<Point, double> Weights { get; }

        [OnDeserialized]
        private void Restore(StreamingContext context)
        {
            Weights[Points[1]] = 2;
            for (int i = 0; i < Points.Length; i++)
            {
                Points[i].Index = i;
            }
        }
    }

    private struct Doubling
    {
        public int Value;

        [NonSerialized]
        public int Twice;

        [OnDeserialized]
        private void Restore(StreamingContext context) => Twice = 2 * Value;
    }

    private sealed class Parent
    {
        public HashSet<Child> Children { get; } = [];

        public int Scale { get; set; }
    }

    private sealed class Child
    {
        public required Parent Parent { get; init; }

        [field: NonSerialized]
        public int Cached { get; private set; }

        [OnDeserialized]
        private void Restore(StreamingContext context) => Cached = Parent.Scale * Parent.Children.Count;
    }

    private sealed class Diary : IDeserializationCallback
    {
        [field: NonSerialized]
        public string Local { get; private set; } = "";

        public void OnDeserialization(object? sender) => Local += "graph ";

        [OnSerializing]
        private void Serializing(StreamingContext context) => Local += "serializing ";

        [OnSerialized]
        private void Serialized(StreamingContext context) => Local += "serialized ";

        [OnDeserializing]
        private void Deserializing(StreamingContext context) => Local += "deserializing ";

        [OnDeserialized]
        private void Deserialized(StreamingContext context) => Local += "deserialized ";
    }

    private sealed class Unit(string name) : IObjectReference
    {
        public static readonly Unit Metre = new("m");

        public object GetRealObject(StreamingContext context) => name == "m" ? Metre : this;
    }

    private sealed class Sum(Dictionary<string, Doubling> terms) : ISerializable
    {
        private Sum(SerializationInfo info, StreamingContext context)
            : this((Dictionary<string, Doubling>)info.GetValue("terms", typeof(object))!)
        {
        }

        public int Total { get; } = terms.Values.Sum(term => term.Twice);

        private Dictionary<string, Doubling> Terms { get; } = terms;

        public void GetObjectData(SerializationInfo info, StreamingContext context) => info.AddValue("terms", Terms);
    }

    private abstract class SolverException : ArithmeticException
    {
        protected SolverException(Exception cause)
            : base("diverged", cause)
        {
        }

        protected SolverException(SerializationInfo info, StreamingContext context)
            : base(info, context)
        {
        }
    }

    private sealed class Divergence(int step, Exception cause) : SolverException(cause)
    {
        public int Step => step;
    }

    private sealed class Modern : Dictionary<string, int>
    {
        public string Title { get; set; } = "";
    }

    private sealed class Classic : Dictionary<string, int>
    {
        public Classic()
        {
        }

        private Classic(SerializationInfo info, StreamingContext context)
            : base(info, context) => WasConstructed = true;

        public string Title { get; set; } = "";

        [field: NonSerialized]
        public bool WasConstructed { get; }
    }

    private sealed record Mutable
    {
        public int Id { get; set; }
    }
}
