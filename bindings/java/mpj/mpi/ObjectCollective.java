package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Blocks;
import dunlin.internal.Calls;
import dunlin.internal.Collectives;
import dunlin.internal.Communicator;
import dunlin.internal.Data;
import dunlin.internal.Errors;
import dunlin.internal.Type;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One collective call on objects: the ranks exchange the lengths of their streams, and then the streams.
 *
 * <p>A rank that cannot make its stream sends an empty one, and throws afterwards, so that nobody is left
 * waiting.
 */
final class ObjectCollective {
    private static final byte[] FAILED = {};

    private final Collectives collectives;
    private final int rank;
    private final int size;
    private RuntimeException failure;

    ObjectCollective(Communicator comm) {
        collectives = new Collectives(comm);
        rank = comm.rank();
        size = comm.size();
    }

    void broadcast(Items items, int root) {
        byte[] stream = broadcast(rank == root ? write(items::objects) : FAILED, root);
        Errors.rethrow(failure);
        if (rank != root) {
            items.store(read(stream, root));
        }
    }

    void gather(Items mine, IntFunction<Items> blocks, int root) {
        store(gather(write(mine::objects), root), blocks);
    }

    void allGather(Items mine, IntFunction<Items> blocks) {
        store(allGather(write(mine::objects)), blocks);
    }

    void scatter(IntFunction<Items> blocks, Items mine, int root) {
        byte[][] streams = rank == root ? writeEach(blocks) : new byte[0][];
        int[] length = new int[1];
        Blocks out = join(streams);
        Calls.run(collectives.scatter(ints(out.counts()), ints(length), root));
        byte[] stream = new byte[length[0]];
        Calls.run(collectives.scatter(out, Data.of(stream), root));
        mine.store(read(stream, root));
    }

    void allToAll(IntFunction<Items> sent, IntFunction<Items> received) {
        Blocks out = join(writeEach(sent));
        int[] lengths = new int[size];
        Calls.run(collectives.allToAll(ints(out.counts()), ints(lengths)));
        Blocks in = room(lengths);
        Calls.run(collectives.allToAll(out, in));
        store(split(in), received);
    }

    void reduce(Items mine, Items result, Combiner combiner, int root) {
        byte[][] streams = gather(write(mine::objects), root);
        Errors.rethrow(failure);
        if (rank == root) {
            result.store(fold(streams, size, mine, combiner).objects());
        }
    }

    void allReduce(Items mine, Items result, Combiner combiner) {
        byte[][] streams = gather(write(mine::objects), 0);
        byte[] stream = rank == 0 ? write(() -> fold(streams, size, mine, combiner).objects()) : FAILED;
        result.store(read(broadcast(stream, 0), 0));
    }

    void reduceScatter(Items mine, Items result, int[] counts, Combiner combiner) {
        Items all = mine.withCount(Errors.toInt(Arrays.stream(counts).asLongStream().sum()));
        byte[][] streams = gather(write(all::objects), 0);
        Items whole = rank == 0 ? attempt(() -> fold(streams, size, all, combiner), null) : null;
        int[] starts = starts(counts);
        scatter(to -> whole.block(starts[to], counts[to]), result.withCount(counts[rank]), 0);
    }

    void scan(Items mine, Items result, Combiner combiner) {
        result.store(fold(allGather(write(mine::objects)), rank + 1, mine, combiner).objects());
    }

    /** Sets the second items to the first combined with the second. */
    interface Combiner {
        void combine(Items in, Items inOut);
    }

    /** Combines the streams of the first ranks, in rank order. */
    private Items fold(byte[][] streams, int ranks, Items layout, Combiner combiner) {
        Items total = layout.copyWith(read(streams[ranks - 1], ranks - 1));
        for (int from = ranks - 2; from >= 0; from--) {
            combiner.combine(layout.copyWith(read(streams[from], from)), total);
        }
        return total;
    }

    private byte[] broadcast(byte[] stream, int root) {
        int[] length = {stream.length};
        Calls.run(collectives.broadcast(ints(length), root));
        byte[] copy = rank == root ? stream : new byte[length[0]];
        Calls.run(collectives.broadcast(Data.of(copy), root));
        return copy;
    }

    /** Only the root gets any streams. */
    private byte[][] gather(byte[] stream, int root) {
        int[] lengths = new int[rank == root ? size : 0];
        Calls.run(collectives.gather(ints(stream.length), ints(lengths), root));
        Blocks in = room(lengths);
        Calls.run(collectives.gather(Data.of(stream), in, root));
        return split(in);
    }

    private byte[][] allGather(byte[] stream) {
        int[] lengths = new int[size];
        Calls.run(collectives.allGather(ints(stream.length), ints(lengths)));
        Blocks in = room(lengths);
        Calls.run(collectives.allGather(Data.of(stream), in));
        return split(in);
    }

    private <T> T attempt(Supplier<T> work, T otherwise) {
        try {
            return failure == null ? work.get() : otherwise;
        } catch (RuntimeException thrown) {
            failure = thrown;
            return otherwise;
        }
    }

    private byte[] write(Supplier<Object[]> objects) {
        return attempt(() -> Serial.write(objects.get()), FAILED);
    }

    private byte[][] writeEach(IntFunction<Items> blocks) {
        return IntStream.range(0, size)
            .mapToObj(to -> write(() -> blocks.apply(to).objects()))
            .toArray(byte[][] ::new);
    }

    private Object[] read(byte[] stream, int from) {
        Errors.rethrow(failure);
        if (stream.length == 0) {
            throw Errors.of(MPI_ERR_OTHER,
                            "rank " + from + " threw an exception instead of sending its objects");
        }
        return Serial.read(stream);
    }

    private void store(byte[][] streams, IntFunction<Items> blocks) {
        Errors.rethrow(failure);
        for (int from = 0; from < streams.length; from++) {
            blocks.apply(from).store(read(streams[from], from));
        }
    }

    /** One int for each rank. */
    private static Data ints(int... values) {
        return new Data(values, 0, 1, Type.INT);
    }

    /** Where blocks begin if they follow each other, and at the end their total. */
    private static int[] starts(int[] lengths) {
        int[] starts = new int[lengths.length + 1];
        for (int i = 0; i < lengths.length; i++) {
            starts[i + 1] = Errors.toInt((long) starts[i] + lengths[i]);
        }
        return starts;
    }

    private static Blocks room(int[] lengths) {
        int[] starts = starts(lengths);
        return new Blocks(Data.of(new byte[starts[lengths.length]]), lengths, starts);
    }

    private static Blocks join(byte[][] streams) {
        Blocks blocks = room(Arrays.stream(streams).mapToInt(stream -> stream.length).toArray());
        for (int i = 0; i < streams.length; i++) {
            System.arraycopy(streams[i], 0, blocks.whole().buffer(), blocks.displacements()[i],
                             streams[i].length);
        }
        return blocks;
    }

    private static byte[][] split(Blocks blocks) {
        int[] starts = blocks.displacements();
        byte[][] streams = new byte[blocks.counts().length][];
        Arrays.setAll(streams,
                      i -> Arrays.copyOfRange((byte[]) blocks.whole().buffer(), starts[i], starts[i + 1]));
        return streams;
    }
}
