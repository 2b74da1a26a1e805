using System.Runtime.CompilerServices;
using static MPI.Unsafe;

namespace MPI.Tests;

public class CommunicatorTests
{
    [Fact]
    public void GroupsAreSets()
    {
        using Group all = World.Group, last = all.IncludeOnly([Size - 1]), rest = all.Exclude([Size - 1]);
        Assert.Equal(Rank == Size - 1 ? 0 : Group.NoProcess, last.Rank);
        Assert.Equal(
            EachRank(rank => rank == Size - 1 ? 0 : Group.NoProcess), all.TranslateRanks(EachRank(rank => rank), last));
        Assert.Equal(Comparison.Identical, (rest | last).Compare(all));
        Assert.Equal(Size > 1 ? Comparison.Similar : Comparison.Identical, (last | rest).Compare(all));
        Assert.Equal(Comparison.Identical, (rest & last).Compare(Group.empty));
        Assert.Equal(Comparison.Identical, (all - rest).Compare(last));
        Assert.Equal(Comparison.Unequal, rest.Compare(last));
        Assert.Equal(MPI_ERR_RANK, Assert.Throws<MpiException>(() => all.IncludeOnly([Size])).ErrorClass);
    }

    [Fact]
    public void NativeHandlesCanBeAdopted()
    {
        Assert.Null(Group.Adopt(MPI_GROUP_NULL));
        Assert.Null(Communicator.Adopt(MPI_COMM_NULL));
        Assert.Same(World, Intracommunicator.Adopt(World.Handle));
        Assert.Throws<ArgumentException>(() => Intercommunicator.Adopt(MPI_COMM_WORLD));

        Assert.Equal(MPI_SUCCESS, MPI_Comm_group(MPI_COMM_WORLD, out int handle));
        using Group group = Group.Adopt(handle)!;
        Assert.Equal((Size, handle), (group.Size, group.Id));
        Assert.Equal(MPI_SUCCESS, MPI_Comm_dup(World.Id, out handle));
        using Intracommunicator copy = Intracommunicator.Adopt(handle)!;
        Assert.Equal(Comparison.Congruent, copy.Compare(World));
    }

    [Fact]
    public void ProcessesThatAreLeftOutGetNull()
    {
        using Communicator? split = World.Split(Rank == 0 ? Group.NoProcess : 1, -Rank);
        Assert.Equal(Rank == 0 ? null : Size - 1 - Rank, split?.Rank);
        using Communicator? created = World.Create(World.Group.IncludeOnly([0]));
        Assert.Equal(Rank == 0 ? 1 : null, created?.Size);
        Assert.Null(World.Parent);
    }

    [Fact]
    [Trait("needs", "peers")]
    public void AnIntercommunicatorMergesInTheOrderAsked()
    {
        bool alone = Rank == 0;
        using var side = (Intracommunicator)World.Split(alone ? 0 : 1, Rank)!;
        using var link = new Intercommunicator(side, 0, World, alone ? 1 : 0, tag: 0);
        using var clone = (Intercommunicator)link.Clone();
        Assert.Equal((Size - side.Size, Size - side.Size), (clone.RemoteSize, clone.RemoteGroup.Size));
        using Intracommunicator merged = clone.Merge(upper: alone);
        Assert.Equal(Previous, merged.Rank);
    }

    [Fact]
    [Trait("needs", "peers")]
    public void GroupsConnectThroughAPort()
    {
        using var side = (Intracommunicator)World.Split(Math.Min(Rank, 1), Rank)!;
        using Port? port = Rank == 0 ? new() : null;
        string? name = port?.Name;
        World.Broadcast(ref name, 0);
        using Intercommunicator link = Rank == 0 ? side.Accept(port, 0) : side.Connect(name, 0);
        Assert.Equal(Size - side.Size, link.Allreduce(1, Operation<int>.Add));
        link.Disconnect();
        Assert.Throws<ObjectDisposedException>(link.Barrier);
    }

    [Fact]
    public void AGridKnowsItsShape()
    {
        int[] extents = [0, 1];
        CartesianCommunicator.ComputeDimensions(Size, 2, ref extents);
        using var grid = new CartesianCommunicator(World, 2, extents, [false, true], reorder: false);
        using var clone = (CartesianCommunicator)grid.Clone();
        Assert.Equal([Size, 1], clone.Dimensions);
        Assert.Equal([false, true], clone.Periodic);
        Assert.Equal([Rank, 0], clone.Coordinates);
        Assert.Equal(new[] { Rank - 1, Rank + 1 }.Where(rank => rank >= 0 && rank < Size), clone.Neighbors);
        Assert.Equal((2 * Size) - 1, clone.NumEdges);
        grid.Shift(0, 1, out int source, out _);
        Assert.Equal(Rank == 0 ? MPI_PROC_NULL : Rank - 1, source);
        Assert.Equal(1, grid.Subgrid([0, 1]).Size);
        Assert.Throws<ArgumentException>(() => grid.GetCartesianRank([0]));

        using var point = new CartesianCommunicator(World, 1, [1], [false], reorder: false);
        Assert.Equal(Rank == 0 ? 0 : Group.NoProcess, point.Rank);
        Assert.Equal(point.Rank, CartesianCommunicator.Map(World, 1, [1], [false]));
    }

    [Fact]
    public void AGraphKnowsItsEdges()
    {
        int[][] edges = EachRank(rank => Enumerable.Range(0, rank).ToArray());
        using var graph = new GraphCommunicator(World, edges, reorder: false);
        Assert.Equal(edges, graph.Edges);
        Assert.Equal(edges[Rank], graph.Neighbors);
        Assert.Equal((Size * (Size - 1) / 2, Rank), (graph.NumEdges, GraphCommunicator.Map(World, edges)));
    }

    [Fact]
    public void ACloneGetsAttributesAsTheirKeysSay()
    {
        using Attribute none = Attribute.Create<int>(AttributeDuplication.None),
            number = Attribute.Create<int>(AttributeDuplication.Shallow),
            shared = Attribute.Create<Guid>(AttributeDuplication.Shallow),
            deep = Attribute.Create<int[]>(AttributeDuplication.Deep);
        using var first = (Communicator)World.Clone();
        int[] array = [1];
        (first.Attributes[none], first.Attributes[number], first.Attributes[shared], first.Attributes[deep]) =
            (1, 1, Guid.Empty, array);
        using var second = (Communicator)first.Clone();
        (first.Attributes[number], first.Attributes[shared], array[0]) = (2, Guid.AllBitsSet, 2);
        first.Attributes.Remove(shared);

        Assert.Equal(
            [null, 1, Guid.AllBitsSet, new[] { 1 }],
            new[] { none, number, shared, deep }.Select(key => second.Attributes[key]));
        Assert.Null(first.Attributes[shared]);
        Assert.Throws<ArgumentException>(() => first.Attributes[number] = "text");
        Assert.Throws<ArgumentException>(() => Attribute.Create<List<int>>(AttributeDuplication.Deep));
    }

    [Fact]
    public void ADisposedHandleThrowsAndAPredefinedOneLivesOn()
    {
        var clone = (Communicator)World.Clone();
        clone.Dispose();
        clone.Dispose();
        Assert.Throws<ObjectDisposedException>(clone.Barrier);
        World.Dispose();
        Group.empty.Dispose();
        Assert.Equal((Size, 0), (World.Allreduce(1, Operation<int>.Add), Group.empty.Size));
    }

    [Fact]
    public void ADroppedCommunicatorIsFreedByTheProgramsOwnThread()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Drop(int key) => MPI_Attr_put(((Communicator)World.Clone()).Id, key, 0);

        int? freedBy = null;
        int Deleted(int comm, int key, nint value, nint state)
        {
            freedBy = System.Environment.CurrentManagedThreadId;
            return MPI_SUCCESS;
        }

        Assert.Equal(MPI_SUCCESS, MPI_Keyval_create(MPI_NULL_COPY_FN, Deleted, out int key, 0));
        Drop(key);
        CollectGarbage();
        Assert.Null(freedBy);
        World.Group.Dispose();
        Assert.Equal(System.Environment.CurrentManagedThreadId, freedBy);
    }

    [Fact]
    public unsafe void UnsafeTakesHandlesInTheirIntegerForm()
    {
        Assert.Equal(MPI_SUCCESS, MPI_Type_struct(2, [1, 1], [0, 8], [MPI_INT, MPI_INT], out int gapped));
        Assert.Equal(MPI_SUCCESS, MPI_Type_commit(ref gapped));
        Assert.Equal((MPI_SUCCESS, 12), (MPI_Type_extent(gapped, out nint extent), extent));

        int* sent = stackalloc[] { Rank, -1, 7 }, received = stackalloc int[2], requests = stackalloc int[2];
        MPI_Irecv((nint)received, 2, MPI_INT, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, out requests[0]);
        MPI_Isend((nint)sent, 1, gapped, Next, 5, MPI_COMM_WORLD, out requests[1]);
        var statuses = new MPI_Status[2];
        Assert.Equal(MPI_SUCCESS, MPI_Waitall(2, requests, statuses));
        Assert.Equal(
            (Previous, 7, Previous, MPI_REQUEST_NULL), (received[0], received[1], statuses[0].MPI_SOURCE, requests[1]));
        Assert.Equal((MPI_SUCCESS, MPI_DATATYPE_NULL), (MPI_Type_free(ref gapped), gapped));

        int[] pending = [MPI_REQUEST_NULL, 0];
        MPI_Isend(0, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, out pending[1]);
        Assert.Equal(
            (MPI_SUCCESS, 1, MPI_REQUEST_NULL), (MPI_Waitany(2, pending, out int index, out _), index, pending[1]));
        Assert.Equal(MPI_ERR_ARG, MPI_Comm_split(MPI_COMM_SELF, -5, 0, out _));
    }

    [Fact]
    public void TheEnvironmentDescribesTheJob()
    {
        Assert.Equal((true, false, int.MaxValue), (Environment.Initialized, Environment.Finalized, Environment.MaxTag));
        Assert.Equal((null, Communicator.anySource), (Environment.HostRank, Environment.IORank));
        Assert.Equal(System.Net.Dns.GetHostName(), Environment.ProcessorName);
        Assert.InRange(Environment.TimeResolution, double.Epsilon, 1);
    }
}
