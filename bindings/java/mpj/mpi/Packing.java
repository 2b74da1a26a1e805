package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Data;
import dunlin.internal.Errors;
import dunlin.internal.Messages;
import dunlin.internal.Type;

/** Packs items into an array of bytes. Objects become the length of their stream, and the stream. */
final class Packing {
    private Packing() {}

    static int pack(Items items, byte[] packed, int position, long comm) {
        if (!items.areObjects()) {
            return Messages.pack(items.data(), packed, position, comm);
        }
        byte[] stream = Serial.write(items.objects());
        int next = Messages.pack(new Data(new int[] {stream.length}, 0, 1, Type.INT), packed, position, comm);
        return Messages.pack(Data.of(stream), packed, next, comm);
    }

    static int unpack(byte[] packed, int position, Items items, long comm) {
        if (!items.areObjects()) {
            return Messages.unpack(packed, position, items.data(), comm);
        }
        int[] length = new int[1];
        int next = Messages.unpack(packed, position, new Data(length, 0, 1, Type.INT), comm);
        if (length[0] < 0 || length[0] > packed.length - next) {
            throw Errors.of(MPI_ERR_TYPE, "no objects are packed at position " + position);
        }
        byte[] stream = new byte[length[0]];
        int end = Messages.unpack(packed, next, Data.of(stream), comm);
        items.store(Serial.read(stream));
        return end;
    }
}
