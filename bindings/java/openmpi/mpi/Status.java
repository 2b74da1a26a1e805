package mpi;

import static dunlin.internal.Abi.*;

import dunlin.internal.Call;
import dunlin.internal.Calls;
import dunlin.internal.Envelope;
import java.util.Arrays;

/** What is known of a message that has been received or probed, or of a finished access to a file. */
public final class Status {
    private Envelope envelope;

    Status(Envelope envelope) {
        this.envelope = envelope;
    }

    static Status of(Envelope envelope) {
        return envelope == null ? null : new Status(envelope);
    }

    static Status[] of(Envelope[] envelopes) {
        return envelopes == null ? null : Arrays.stream(envelopes).map(Status::new).toArray(Status[] ::new);
    }

    /** The number of whole items, or {@link MPI#UNDEFINED}. */
    public int getCount(Datatype datatype) throws MPIException {
        return envelope.count(Datatype.core(datatype));
    }

    public boolean isCancelled() throws MPIException {
        return envelope.isCancelled();
    }

    /** The number of basic elements, or {@link MPI#UNDEFINED}. */
    public int getElements(Datatype datatype) throws MPIException {
        long elements = getElementsX(datatype).getCount();
        return elements > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) elements;
    }

    public Count getElementsX(Datatype datatype) throws MPIException {
        return new Count(envelope.elements(Datatype.core(datatype)));
    }

    public void setElements(Datatype datatype, int count) throws MPIException {
        setElementsX(datatype, new Count(count));
    }

    public void setElementsX(Datatype datatype, Count count) throws MPIException {
        change(f
               -> MPI_Status_set_elements_c(f.status(envelope), Datatype.core(datatype).handle,
                                            count.getCount()));
    }

    public void setCancelled(boolean flag) throws MPIException {
        change(f -> MPI_Status_set_cancelled(f.status(envelope), flag ? 1 : 0));
    }

    private void change(Call call) throws MPIException {
        envelope = Calls.status(call).withIndex(getIndex());
    }

    public int getSource() {
        return envelope.source();
    }

    public int getTag() {
        return envelope.tag();
    }

    /** Always {@link MPI#SUCCESS}: an operation that fails throws. */
    public int getError() {
        return MPI_SUCCESS;
    }

    /** The place of the request in the array that was waited for. */
    public int getIndex() {
        return envelope.index();
    }
}
