package mpi;

import dunlin.internal.Envelope;
import dunlin.internal.Errors;
import dunlin.internal.Type;

/** What is known of a message that has been received or probed. */
public class Status implements Freeable {
    /** The sender's rank. */
    public int source;
    /** The message's tag. */
    public int tag;
    /** The place of the request in the array that was waited for. */
    public int index;

    private final Envelope envelope;
    /** The count of the receive, if it is known. */
    private final int posted;

    public Status() {
        this(Envelope.EMPTY, 0);
    }

    Status(Envelope envelope, int posted) {
        this.envelope = envelope;
        this.posted = posted;
        source = envelope.source();
        tag = envelope.tag();
        index = MPI.orUndefined(envelope.index());
    }

    static Status of(Envelope envelope) {
        return envelope == null ? null : new Status(envelope, 0);
    }

    /**
     * The number of whole items, or {@link MPI#UNDEFINED}. Of items without elements, all that Recv asked
     * for.
     */
    public int Get_count(Datatype datatype) {
        if (datatype.Size() == 0) {
            return posted;
        }
        if (!datatype.base.objects()) {
            return MPI.orUndefined(envelope.count(datatype.type));
        }
        int objects = Get_elements(datatype);
        return objects % datatype.Size() == 0 ? objects / datatype.Size() : MPI.UNDEFINED;
    }

    /** The number of array elements, or {@link MPI#UNDEFINED} for a datatype that has none. */
    public int Get_elements(Datatype datatype) {
        if (datatype.Size() == 0) {
            return MPI.UNDEFINED;
        }
        long bytes = envelope.elements(Type.BYTE);
        return datatype.base.objects() ? Serial.countInLength(Errors.toInt(bytes))
                                       : Errors.toInt(bytes / datatype.base.unit());
    }

    public boolean Test_cancelled() {
        return envelope.isCancelled();
    }

    /** Has nothing to do: a status holds nothing in MPI. */
    @Override
    public void free() {}
}
