import static org.junit.jupiter.api.Assertions.*;

import dunlin.call.*;
import dunlin.call.Part.Order;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import mpi.MPIException;
import org.junit.jupiter.api.Test;

/** Distributed arrays in collective calls. Element (i, j) of the grid is 1000 i + j. */
class CallArraysTest extends Groups {
    private static final int ROWS = 151;
    private static final int COLUMNS = 53;
    private static final long[] SHAPE = {ROWS, COLUMNS};

    record Cell(byte kind, double mass) {}

    interface Grid {
        /** Checks the elements, and gives them back. */
        DistributedArray<long[]> echo(DistributedArray<long[]> grid);
    }

    interface Cells {
        DistributedArray<Cell[]> echo(DistributedArray<Cell[]> cells);
    }

    interface Counter {
        @Reused IGather<int[]> count(@Reused IGather<int[]> lists);
    }

    interface DirectCounter {
        IGather<IntBuffer> count(IGather<IntBuffer> lists);
    }

    private static long[] elementsOf(Part part) {
        return LongStream.range(0, part.count())
            .mapToObj(part::position)
            .mapToLong(at -> 1000 * at[0] + at[1])
            .toArray();
    }

    private static DistributedArray<long[]> gridOf(Part part) {
        return new DistributedArray<>(elementsOf(part), part);
    }

    private static DistributedArray<long[]> checked(DistributedArray<long[]> grid, Part expected) {
        assertEquals(expected, grid.part());
        assertArrayEquals(elementsOf(expected), grid.block());
        return grid;
    }

    private Part rows() {
        return Part.of(Axis.even(ROWS, member, members), Axis.whole(COLUMNS));
    }

    private Part columns() {
        return Part.of(Order.COLUMN_MAJOR, Axis.whole(ROWS), Axis.even(COLUMNS, member, members));
    }

    private Part cyclic() {
        return Part.of(Axis.whole(ROWS), Axis.cyclic(COLUMNS, 3, member, members));
    }

    private Part scrambled() {
        long total = ROWS * COLUMNS;
        long[] indices =
            LongStream.range(0, total).filter(n -> n % members == member).map(n -> 7 * n % total).toArray();
        return Part.listed(Order.COLUMN_MAJOR, SHAPE, indices);
    }

    @Test
    void partsKnowWhereTheirElementsLie() {
        Part part = Part.of(Axis.range(9, 4, 2), Axis.cyclic(11, 2, 1, 3));
        assertArrayEquals(new long[] {4002, 4003, 4008, 4009, 5002, 5003, 5008, 5009}, elementsOf(part));
        assertArrayEquals(new long[] {4002, 5002, 4003, 5003},
                          elementsOf(Part.of(Order.COLUMN_MAJOR, Axis.range(9, 4, 2), Axis.range(11, 2, 2))));
        assertArrayEquals(new long[] {1002, 0},
                          elementsOf(Part.listed(new long[] {2, 3}, new long[] {5, 0})));
        assertEquals(List.of(46L, 99L), List.of(gridOf(part).first(), gridOf(part).total()));
        assertEquals(0, Axis.cyclic(3, 2, 2, 3).count());
        assertThrows(IllegalArgumentException.class, () -> Part.of(Axis.range(9, 4, 6)));
        assertThrows(IllegalArgumentException.class, () -> Part.listed(new long[] {2, 3}, new long[] {6}));
        assertThrows(IllegalArgumentException.class, Part::of);
    }

    @Test
    void everyLayoutReachesEveryOtherAndComesBack() throws MPIException {
        List<Supplier<Part>> layouts = List.of(this::rows, this::columns, this::cyclic, this::scrambled);
        for (int servers = 1; servers < size; servers++) {
            for (Supplier<Part> chosen : layouts) {
                meet(servers,
                     server
                     -> server.add(Grid.class, grid -> checked(grid, chosen.get()))
                            .choose("echo",
                                    shape -> {
                                        assertArrayEquals(SHAPE, shape);
                                        return chosen.get();
                                    }),
                     client -> {
                         Grid grid = client.proxy(Grid.class);
                         for (Supplier<Part> own : layouts) {
                             checked(grid.echo(gridOf(own.get())), own.get());
                             checked(client.start(() -> grid.echo(gridOf(own.get()))).await(), own.get());
                         }
                     });
            }
        }
    }

    @Test
    void serversGetWholeRowsAndClientsWhatTheyWant() throws MPIException {
        meet(2, server -> server.add(Grid.class, grid -> checked(grid, rows())), client -> {
            Grid grid = client.proxy(Grid.class);
            Part ghosts = Part.listed(SHAPE, new long[] {5, 0, 5});
            client.want(grid, "echo", ghosts);
            checked(grid.echo(gridOf(cyclic())), ghosts);
            client.want(grid, "echo", 0, null);
            checked(grid.echo(gridOf(cyclic())), cyclic());
            assertThrows(IllegalArgumentException.class, () -> client.want(grid, "echo", 1, ghosts));
            assertThrows(IllegalArgumentException.class, () -> client.want(grid, "missing", ghosts));
            assertThrows(IllegalArgumentException.class, () -> client.want("no proxy", "echo", ghosts));
        });
    }

    @Test
    void theInteriorOfAHaloIsSentAndBadBlocksFailAtAll() throws MPIException {
        meet(1, server -> server.add(Grid.class, grid -> checked(grid, rows())), client -> {
            Grid grid = client.proxy(Grid.class);
            Part part = rows();
            int height = (int) part.axis(0).count();
            int width = COLUMNS + 2;
            long[] halo = new long[(height + 2) * width];
            long[] elements = elementsOf(part);
            for (int i = 0; i < height; i++) {
                System.arraycopy(elements, i * COLUMNS, halo, (i + 1) * width + 1, COLUMNS);
            }
            assertFails("the steps cover elements",
                        () -> grid.echo(DistributedArray.strided(halo, part, 3 * width, width, 1)));
            assertFails("the steps cover elements -",
                        () -> grid.echo(DistributedArray.strided(halo, part, 0, -width, 1)));
            assertFails("there are 1 steps", () -> grid.echo(DistributedArray.strided(halo, part, 0, 1)));
            assertFails("but its part has",
                        () -> grid.echo(new DistributedArray<>(member == 0 ? halo : elements, part)));
            checked(grid.echo(DistributedArray.strided(halo, part, width + 1, width, 1)), part);
        });
    }

    @Test
    void serversChooseAgainAndAChooserMayThrow() throws MPIException {
        List<Supplier<Part>> choices = new ArrayList<>(
            List.of(this::columns, this::cyclic, () -> { throw new ArithmeticException("no part"); }));
        Grid balancing = grid -> {
            checked(grid, choices.remove(0).get());
            Invocation.current().chooseAgain();
            return grid;
        };
        meet(2,
             server
             -> server.add(Grid.class, balancing).choose("echo", 0, shape -> choices.get(0).get()),
             client -> {
                 Grid grid = client.proxy(Grid.class);
                 checked(grid.echo(gridOf(rows())), rows());
                 checked(grid.echo(gridOf(rows())), rows());
                 assertFails("no part", () -> grid.echo(gridOf(rows())));
                 assertThrows(IllegalStateException.class, Invocation::current);
             });
    }

    @Test
    void buffersAgreeWithArrays() throws MPIException {
        DirectCounter mirror =
            lists -> members == 1 ? Values.each(lists.gather()) : Values.one(lists.gather().get(0));
        for (int servers = 1; servers < size; servers++) {
            meet(servers, server -> server.add(DirectCounter.class, mirror, "counter"), client -> {
                DirectCounter counter = client.proxy(DirectCounter.class, "counter");
                for (int length : new int[] {0, 3, Checks.LONG}) {
                    int[] numbers = Checks.ints(length, i -> i - member);
                    assertArrayEquals(numbers,
                                      contents(counter.count(Values.one(direct(numbers))).gather().get(0)));
                    assertArrayEquals(numbers,
                                      client.proxy(Counter.class).count(Values.one(numbers)).gather().get(0));
                }
                ByteOrder foreign = ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? ByteOrder.LITTLE_ENDIAN
                                                                                    : ByteOrder.BIG_ENDIAN;
                assertFails("byte order",
                            ()
                                -> counter.count(
                                    Values.one(ByteBuffer.allocateDirect(4).order(foreign).asIntBuffer())));
                assertFails("must be direct", () -> counter.count(Values.one(IntBuffer.allocate(1))));
                assertFails("cannot be null", () -> counter.count(Values.one(null)));
            });
        }
    }

    @Test
    void manyStartedCallsKeepTheirOwnValues() throws MPIException {
        meet(1, server -> server.add(Grid.class, grid -> grid), client -> {
            Grid grid = client.proxy(Grid.class);
            DistributedArray<long[]> array = gridOf(cyclic());
            List<PendingCall<DistributedArray<long[]>>> calls = new ArrayList<>();
            for (int call = 0; call < 20; call++) {
                Arrays.fill(array.block(), call);
                calls.add(client.start(() -> grid.echo(array)));
            }
            for (int call = calls.size() - 1; call >= 0; call--) {
                Arrays.fill(array.block(), call);
                assertArrayEquals(array.block(), calls.get(call).await().block());
            }
        });
    }

    @Test
    void elementsMayBeRecords() throws MPIException {
        meet(2, server -> server.add(Cells.class, cells -> cells), client -> {
            Cell[] cells = new Cell[999];
            Arrays.setAll(cells, i -> new Cell((byte) i, 0.5 * i));
            assertArrayEquals(cells,
                              client.proxy(Cells.class).echo(new DistributedArray<>(cells, 0, 999)).block());
        });
    }

    @Test
    void arraysAreFilledAgainOnlyIfMarked() throws MPIException {
        meet(1,
             server
             -> server.add(Counter.class, lists -> Values.each(lists.gather())).add(Grid.class, grid -> grid),
             client -> {
                 Counter counter = client.proxy(Counter.class);
                 int[] first = counter.count(Values.one(Checks.ints(Checks.LONG, i -> i))).gather().get(0);
                 int[] second =
                     counter.count(Values.one(Checks.ints(Checks.LONG, i -> member - i))).gather().get(0);
                 assertSame(first, second);
                 assertArrayEquals(Checks.ints(Checks.LONG, i -> member - i), second);
                 assertArrayEquals(new int[member],
                                   counter.count(Values.one(new int[member])).gather().get(0));
                 Grid grid = client.proxy(Grid.class);
                 assertNotSame(grid.echo(gridOf(rows())).block(), grid.echo(gridOf(rows())).block());
             });
    }
}
