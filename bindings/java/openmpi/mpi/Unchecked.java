package mpi;

/** For the methods that this API declares without {@link MPIException}. */
interface Unchecked<T> {
    T call() throws MPIException;

    static <T> T get(Unchecked<T> source) {
        try {
            return source.call();
        } catch (MPIException cause) {
            throw new IllegalStateException(cause.getMessage(), cause);
        }
    }
}
