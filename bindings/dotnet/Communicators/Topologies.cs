namespace MPI;

/// <summary>
/// A communicator whose processes have neighbours. A process that the topology leaves out gets an object of size 0,
/// whose rank is <see cref="Group.NoProcess"/>.
/// </summary>
public abstract class TopologicalCommunicator : Intracommunicator
{
    private protected TopologicalCommunicator(int comm, Communicator? origin)
        : base(comm, origin)
    {
    }

    /// <summary>The ranks of this process's neighbours.</summary>
    public virtual int[] Neighbors => NeighborsOf(Rank);

    /// <summary>The number of edges in the whole topology.</summary>
    public abstract int NumEdges { get; }

    /// <summary>The ranks of a process's neighbours.</summary>
    public abstract int[] NeighborsOf(int rank);
}

/// <summary>Processes on a grid, ranked in row-major order.</summary>
public unsafe class CartesianCommunicator : TopologicalCommunicator
{
    /// <summary>Arranges processes on a grid. Collective.</summary>
    /// <param name="oldComm">The processes.</param>
    /// <param name="ndims">The number of dimensions.</param>
    /// <param name="dims">The extent of each dimension.</param>
    /// <param name="periods">Whether each dimension wraps round.</param>
    /// <param name="reorder">Whether the processes may get other ranks.</param>
    public CartesianCommunicator(Intracommunicator oldComm, int ndims, int[] dims, bool[] periods, bool reorder)
        : base(Arrange(oldComm, ndims, dims, periods, reorder), oldComm)
    {
    }

    internal CartesianCommunicator(int comm, Communicator? origin)
        : base(comm, origin)
    {
    }

    /// <summary>The extent of each dimension.</summary>
    public int[] Dimensions => Describe().Extents;

    /// <summary>Whether each dimension wraps round.</summary>
    public bool[] Periodic => Describe().Periodic;

    /// <summary>The place of this process.</summary>
    public int[] Coordinates => GetCartesianCoordinates(Rank);

    /// <summary>The number of steps between adjacent places, with one more for each line that wraps round.</summary>
    public override int NumEdges =>
        Dimensions.Zip(Periodic, (extent, wraps) => Size / extent * (wraps ? extent : extent - 1)).Sum();

    private int DimensionCount
    {
        get
        {
            int count;
            Check(MPI_Cartdim_get(Id, &count));
            return count;
        }
    }

    /// <summary>Fills the zeroes in dims so that the grid has nnodes places and is as even as it can be.</summary>
    public static void ComputeDimensions(int nnodes, int ndims, ref int[] dims)
    {
        Environment.RequireRunning();
        dims ??= new int[ndims];
        fixed (int* extents = ForEachDimension(dims, ndims))
        {
            Native.Check(MPI_Dims_create(nnodes, ndims, extents));
        }
    }

    /// <summary>The rank that this process would best have on a grid, or <see cref="Group.NoProcess"/>.</summary>
    public static int Map(Intracommunicator oldcomm, int ndims, int[] dims, bool[] periods)
    {
        ArgumentNullException.ThrowIfNull(oldcomm);
        fixed (int* extents = ForEachDimension(dims, ndims), wraps = ForEachDimension(BoolToInt(periods), ndims))
        {
            oldcomm.Check(MPI_Cart_map(oldcomm.Id, ndims, extents, wraps, out int rank));
            return rank;
        }
    }

    /// <summary>
    /// Cuts the grid into grids of the dimensions whose entry is not 0, and gives this process's. Collective.
    /// </summary>
    public CartesianCommunicator Subgrid(int[] remain_dims)
    {
        fixed (int* kept = ForEachDimension(remain_dims, DimensionCount))
        {
            int comm;
            Check(MPI_Cart_sub(Id, kept, &comm));
            return new(comm, this);
        }
    }

    /// <summary>The rank at a place.</summary>
    public int GetCartesianRank(int[] coords)
    {
        fixed (int* place = ForEachDimension(coords, DimensionCount))
        {
            int rank;
            Check(MPI_Cart_rank(Id, place, &rank));
            return rank;
        }
    }

    /// <summary>The place of a rank.</summary>
    public int[] GetCartesianCoordinates(int rank)
    {
        int[] coordinates = new int[DimensionCount];
        fixed (int* place = coordinates)
        {
            Check(MPI_Cart_coords(Id, rank, coordinates.Length, place));
        }
        return coordinates;
    }

    /// <summary>The other processes that are one step away, each once.</summary>
    public override int[] NeighborsOf(int rank)
    {
        var (extents, periodic) = Describe();
        int[] place = GetCartesianCoordinates(rank);
        IEnumerable<int> neighbors =
            from dimension in Enumerable.Range(0, extents.Length)
            from coordinate in new[] { place[dimension] - 1, place[dimension] + 1 }
            where periodic[dimension] || (coordinate >= 0 && coordinate < extents[dimension])
            select GetCartesianRank([.. place[..dimension], coordinate, .. place[(dimension + 1)..]]);
        return [.. neighbors.Except([rank])];
    }

    /// <summary>
    /// The ranks that are disp steps before and after this process along a dimension. Past an edge the rank is
    /// <see cref="MPI_PROC_NULL"/>, with which messages do nothing.
    /// </summary>
    public void Shift(int direction, int disp, out int rank_source, out int rank_dest)
    {
        fixed (int* source = &rank_source, dest = &rank_dest)
        {
            Check(MPI_Cart_shift(Id, direction, disp, source, dest));
        }
    }

    private static int[] ForEachDimension(int[] values, int dimensions) => Required(values).Length >= dimensions
        ? values
        : throw new ArgumentException($"An array has {values.Length} entries for {dimensions} dimensions.");

    private static int Arrange(Intracommunicator oldComm, int ndims, int[] dims, bool[] periods, bool reorder)
    {
        ArgumentNullException.ThrowIfNull(oldComm);
        fixed (int* extents = ForEachDimension(dims, ndims), wraps = ForEachDimension(BoolToInt(periods), ndims))
        {
            int comm;
            oldComm.Check(MPI_Cart_create(oldComm.Id, ndims, extents, wraps, reorder ? 1 : 0, &comm));
            return comm;
        }
    }

    private (int[] Extents, bool[] Periodic) Describe()
    {
        int count = DimensionCount;
        int[] extents = new int[count], wraps = new int[count];
        fixed (int* dims = extents, periods = wraps, place = new int[count])
        {
            Check(MPI_Cart_get(Id, count, dims, periods, place));
        }
        return (extents, IntToBool(wraps));
    }
}

/// <summary>Processes on the nodes of a graph.</summary>
public unsafe class GraphCommunicator : TopologicalCommunicator
{
    /// <summary>Arranges processes on a graph. Collective.</summary>
    /// <param name="oldComm">The processes.</param>
    /// <param name="edges">The neighbours of each node.</param>
    /// <param name="reorder">Whether the processes may get other ranks.</param>
    public GraphCommunicator(Intracommunicator oldComm, int[][] edges, bool reorder)
        : base(Arrange(oldComm, edges, reorder), oldComm)
    {
    }

    internal GraphCommunicator(int comm, Communicator? origin)
        : base(comm, origin)
    {
    }

    /// <summary>The neighbours of each node.</summary>
    public int[][] Edges => [.. Enumerable.Range(0, Size).Select(NeighborsOf)];

    /// <inheritdoc/>
    public override int NumEdges
    {
        get
        {
            Check(MPI_Graphdims_get(Id, out _, out int edges));
            return edges;
        }
    }

    /// <summary>The rank that this process would best have on a graph, or <see cref="Group.NoProcess"/>.</summary>
    public static int Map(Intracommunicator oldcomm, int[][] edges)
    {
        ArgumentNullException.ThrowIfNull(oldcomm);
        fixed (int* ends = Ends(edges), targets = Targets(edges))
        {
            oldcomm.Check(MPI_Graph_map(oldcomm.Id, edges.Length, ends, targets, out int rank));
            return rank;
        }
    }

    /// <inheritdoc/>
    public override int[] NeighborsOf(int rank)
    {
        Check(MPI_Graph_neighbors_count(Id, rank, out int count));
        int[] neighbors = new int[count];
        fixed (int* ranks = neighbors)
        {
            Check(MPI_Graph_neighbors(Id, rank, count, ranks));
        }
        return neighbors;
    }

    private static int[] Targets(int[][] edges) => [.. edges.SelectMany(neighbors => neighbors)];

    private static int[] Ends(int[][] edges)
    {
        int end = 0;
        return Array.ConvertAll(edges, neighbors => end += neighbors.Length);
    }

    private static int Arrange(Intracommunicator oldComm, int[][] edges, bool reorder)
    {
        ArgumentNullException.ThrowIfNull(oldComm);
        fixed (int* ends = Ends(edges), targets = Targets(edges))
        {
            int comm;
            oldComm.Check(MPI_Graph_create(oldComm.Id, edges.Length, ends, targets, reorder ? 1 : 0, &comm));
            return comm;
        }
    }
}
