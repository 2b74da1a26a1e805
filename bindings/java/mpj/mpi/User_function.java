package mpi;

/** The function of an {@link Op}. What it throws reaches the caller of the reduction. */
public abstract class User_function {
    public User_function() {}

    /** Sets each item of {@code inoutvec} to the item of {@code invec} combined with it. */
    public abstract void Call(Object invec, int inoffset, Object inoutvec, int inoutoffset, int count,
                              Datatype datatype) throws MPIException;
}
