package mpjdev;

/** The superclass of {@link mpi.MPIException}, by which programs for MPJ Express may catch it. */
public class MPJDevException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MPJDevException(String message) {
        super(message);
    }
}
