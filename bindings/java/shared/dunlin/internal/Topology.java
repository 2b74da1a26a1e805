package dunlin.internal;

import static dunlin.internal.Abi.*;

import java.util.Arrays;
import mpi.MPIException;

/** The Cartesian and graph calls on a communicator. */
public final class Topology {
    /** The numbers of neighbours that a rank receives from and sends to. */
    public record Degrees(int in, int out, boolean weighted) {}

    /** A grid, and this rank's place in it. */
    public record Grid(int[] dimensions, boolean[] periods, int[] coordinates) {}

    /** A graph as MPI_Graph_create takes it. */
    public record Graph(int[] index, int[] edges) {}

    /** The two partners of a shift. */
    public record Shift(int source, int destination) {}

    private final Communicator comm;
    private final long handle;

    public Topology(Communicator comm) {
        this.comm = comm;
        handle = comm.handle;
    }

    public int kind() throws MPIException {
        return Calls.integer(f -> MPI_Topo_test(handle, f.result));
    }

    public Degrees degrees() throws MPIException {
        int kind = kind();
        if (kind == MPI_CART || kind == MPI_GRAPH) {
            int count = kind == MPI_CART ? 2 * dimensionCount() : neighborCount(comm.rank());
            return new Degrees(count, count, false);
        }
        int[] weighted = new int[1];
        return Calls.make(f
                          -> MPI_Dist_graph_neighbors_count(handle, f.result, f.second, f.inOut(weighted)),
                          f -> new Degrees(f.intAt(f.result), f.intAt(f.second), weighted[0] != 0));
    }

    public static void chooseDimensions(int ranks, int[] dimensions) throws MPIException {
        Calls.run(f -> MPI_Dims_create(ranks, dimensions.length, f.inOut(dimensions)));
    }

    public Communicator createGrid(int[] dimensions, boolean[] periods, boolean reorder) throws MPIException {
        int[] wraps = toInts("periods", periods, dimensions.length);
        return Communicator.from(f
                                 -> MPI_Cart_create(handle, wraps.length, f.in(dimensions), f.in(wraps),
                                                    reorder ? 1 : 0, f.result));
    }

    public int mapGrid(int[] dimensions, boolean[] periods) throws MPIException {
        int[] wraps = toInts("periods", periods, dimensions.length);
        return Calls.integer(
            f -> MPI_Cart_map(handle, wraps.length, f.in(dimensions), f.in(wraps), f.result));
    }

    public Grid grid() throws MPIException {
        int count = dimensionCount();
        Grid grid = new Grid(new int[count], new boolean[count], new int[count]);
        int[] wraps = new int[count];
        Calls.run(f
                  -> MPI_Cart_get(handle, count, f.inOut(grid.dimensions), f.inOut(wraps),
                                  f.inOut(grid.coordinates)));
        for (int i = 0; i < count; i++) {
            grid.periods[i] = wraps[i] != 0;
        }
        return grid;
    }

    public int rankAt(int[] coordinates) throws MPIException {
        Errors.requireLength("coordinates", coordinates, dimensionCount());
        return Calls.integer(f -> MPI_Cart_rank(handle, f.in(coordinates), f.result));
    }

    public int[] coordinatesOf(int rank) throws MPIException {
        int[] coordinates = new int[dimensionCount()];
        Calls.run(f -> MPI_Cart_coords(handle, rank, coordinates.length, f.inOut(coordinates)));
        return coordinates;
    }

    public Shift shift(int direction, int distance) throws MPIException {
        return Calls.make(f
                          -> MPI_Cart_shift(handle, direction, distance, f.result, f.second),
                          f -> new Shift(f.intAt(f.result), f.intAt(f.second)));
    }

    public Communicator subgrid(boolean[] kept) throws MPIException {
        int[] remaining = toInts("dimensions", kept, dimensionCount());
        return Communicator.from(f -> MPI_Cart_sub(handle, f.in(remaining), f.result));
    }

    public Communicator createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        int[] ends = checkedIndex(index, edges);
        return Communicator.from(
            f -> MPI_Graph_create(handle, ends.length, f.in(ends), f.in(edges), reorder ? 1 : 0, f.result));
    }

    public int mapGraph(int[] index, int[] edges) throws MPIException {
        int[] ends = checkedIndex(index, edges);
        return Calls.integer(f -> MPI_Graph_map(handle, ends.length, f.in(ends), f.in(edges), f.result));
    }

    public Graph graph() throws MPIException {
        Graph graph = Calls.make(f
                                 -> MPI_Graphdims_get(handle, f.result, f.second),
                                 f -> new Graph(new int[f.intAt(f.result)], new int[f.intAt(f.second)]));
        Calls.run(f
                  -> MPI_Graph_get(handle, graph.index.length, graph.edges.length, f.inOut(graph.index),
                                   f.inOut(graph.edges)));
        return graph;
    }

    public int[] neighborsOf(int rank) throws MPIException {
        int[] neighbors = new int[neighborCount(rank)];
        Calls.run(f -> MPI_Graph_neighbors(handle, rank, neighbors.length, f.inOut(neighbors)));
        return neighbors;
    }

    private int dimensionCount() throws MPIException {
        return Calls.integer(f -> MPI_Cartdim_get(handle, f.result));
    }

    private int neighborCount(int rank) throws MPIException {
        return Calls.integer(f -> MPI_Graph_neighbors_count(handle, rank, f.result));
    }

    private static int[] checkedIndex(int[] index, int[] edges) throws MPIException {
        int[] ends = index.clone();
        Errors.requireLength("edges", edges, Arrays.stream(ends).max().orElse(0));
        return ends;
    }

    private static int[] toInts(String name, boolean[] flags, int count) throws MPIException {
        Errors.requireLength(name, flags, count);
        int[] values = new int[count];
        Arrays.setAll(values, i -> flags[i] ? 1 : 0);
        return values;
    }
}
