using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using MessagePack;
using MPI.Calls;
using static MPI.Tests.Coupling;

namespace MPI.Tests;

/// <summary>The server sends each client its own value back, as a type that may differ from the client's.</summary>
[Trait("needs", "peers")]
public class CallValueTests
{
    internal interface IEcho<T>
    {
        IGather<T> Echo(IGather<T> values);
    }

    [Fact]
    public void ARecordAgreesWithAStructOfTheSameFields()
    {
        Probe[] probes = [.. Enumerable.Range(0, 3000).Select(i => new Probe(i % 2 == 0, i + Rank, (short)-i))];
        With<Probe[], ProbeStruct[]>(echo =>
        {
            Assert.Equal(probes, echo(probes));
            Assert.Empty(echo([]));
        }, seen => Assert.All(seen.Skip(1).Take(1), probe => Assert.Equal((false, -1), (probe.is_on, probe.level))));
        With<(byte, double, int), Items>(echo => Assert.Equal(((byte)1, 2.5, Rank), echo((1, 2.5, Rank))));
    }

    [Fact]
    public void RecordsHoldTextListsAndMatrices()
    {
        Triple triple = default;
        (triple[0], triple[2]) = (1, 3);
        Sample[] samples =
        [
            new(new string('ß', 5000), ["", null, "größe"], new(true, 1, 2), new float[,] { { 1 }, { 3 } }, triple),
            new(null, null, new(false, Rank, 0), null, default),
        ];
        With<Sample[], Sample[]>(echo =>
        {
            foreach ((Sample sent, Sample back) in samples.Zip(echo(samples)))
            {
                Assert.Equal((sent.Name, sent.Probe, sent.At[2]), (back.Name, back.Probe, back.At[2]));
                Assert.Equal(sent.Tags, back.Tags);
                Assert.Equal(sent.Stress, back.Stress);
            }
        });
    }

    [Fact]
    public void AMatrixAgreesWithAnArrayOfRows()
    {
        int[,,] cube = { { { 1, 2, 3 }, { 4, 5, Rank } } };
        With<int[,,], int[][][]>(echo => Assert.Equal(cube, echo(cube)));
        With<string[][], string[,]>(echo =>
        {
            Assert.Equal([["a", "b"], ["c", "d"]], echo([["a", "b"], ["c", "d"]]));
            Assert.Equal([[], []], echo([[], []]));
            Assert.Empty(echo([]));
            Assert.Contains("rows of 2 and of 1 items", FailureOf(() => echo([["a", "b"], ["c"]])).Message);
        });
    }

    [Fact]
    public void FieldsOfOtherNamesDoNotAgree() => With<Probe, Items>(
        echo => Assert.Equal(FailureCause.WrongSignature, FailureOf(() => echo(new(true, 0, 0))).Cause));

    [Fact]
    public void OnlyTheSerializerKeepsNullAndDerivedRecords()
    {
        With<Probe?, Probe?>(echo =>
        {
            Assert.Contains("is null cannot be sent", FailureOf(() => echo(null)).Message);
            Assert.Contains("[Serializable]", FailureOf(() => echo(new Sonde())).Message);
        });
        With<Marked?, Marked?>(echo => Assert.Null(echo(null)));
        With<List<int>?, List<int>?>(echo => Assert.Equal([Rank], echo([Rank])));
    }

    [Fact]
    public void ARecordHasItsSay()
    {
        With<Counted[], Counted[]>(echo => Assert.Equal(2, echo([new()])[0].Arrivals));
        With<Packable, Packable>(echo => Assert.Equal(new(1), echo(new(1) { Dropped = 2 })));
    }

    [Fact]
    public void AnotherSerializerGetsAllThatHoldsReferences()
    {
        ISerializer serializer = BinaryFormatterSerializer.Default;
        Run(
            (server, bridge) =>
            {
                bridge.Serialization.Serializer = serializer;
                server.Add<IEcho<Probe?[]>>(new Echoes<Probe?[]>(null), "echo");
            },
            (client, bridge) =>
            {
                bridge.Serialization.Serializer = serializer;
                Probe?[] probes = [null, new Sonde()];
                Assert.Equal(probes, client.Proxy<IEcho<Probe?[]>>("echo").Echo(Values.One(probes)).Gather()[0]);
            });
    }

    [Fact]
    public void OtherStructsTravelAsTheyLie()
    {
        With<Packed[], Packed[]>(echo => Assert.Equal([new(1, 2), new(3, Rank)], echo([new(1, 2), new(3, Rank)])));
        With<(decimal, int?), (decimal, int?)>(echo => Assert.Equal((0.1m, Rank), echo((0.1m, Rank))));
    }

    private static void With<TClient, TServer>(
        Action<Func<TClient, TClient>> script, Action<TServer>? check = null) => Run(
        (server, _) => server.Add<IEcho<TServer>>(new Echoes<TServer>(check), "echo"),
        (client, _) =>
        {
            IEcho<TClient> proxy = client.Proxy<IEcho<TClient>>("echo");
            script(value => Assert.Single(proxy.Echo(Values.One(value)).Gather()));
        });

    internal record Probe(bool IsOn, double Reading, short Level);

    internal sealed record Sonde() : Probe(true, 0, 0);

    internal readonly record struct ProbeStruct(bool is_on, double reading, short level);

    internal readonly record struct Items(byte Item1, double Item2, int Item3);

    internal sealed record Sample(string? Name, string?[]? Tags, Probe Probe, float[,]? Stress, Triple At);

    internal sealed record Counted
    {
        public int Arrivals { get; private set; }

        [OnDeserialized]
        private void Count(StreamingContext context) => Arrivals++;
    }

    [MessagePackObject]
    public sealed record Packable([property: Key(0)] int Kept)
    {
        [IgnoreMember]
        public int Dropped { get; init; }
    }

    [Serializable]
    internal sealed record Marked(int Number);

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    internal readonly record struct Packed(byte Small, long Large);

    [InlineArray(3)]
    internal struct Triple
    {
        private double element;
    }

    private sealed class Echoes<T>(Action<T>? check) : IEcho<T>
    {
        public IGather<T> Echo(IGather<T> values)
        {
            Array.ForEach(values.Gather(), value => check?.Invoke(value));
            return Values.Each(values.Gather());
        }
    }
}
