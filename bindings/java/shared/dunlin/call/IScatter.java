package dunlin.call;

/**
 * What a sender passes, made by {@link Values}. In a declaration it agrees with gather, reduce or scan on the
 * other side. Read without a call, as in a unit test, it is what receiver 0 would get from this sender alone.
 */
public interface IScatter<T> extends IGather<T>, IReduce<T>, IScan<T> {}
