package dunlin.call;

import java.util.List;

/** An argument or result whose receiver gets the values of all senders. */
public interface IGather<T> {
    /** The senders' values, in rank order. The list cannot be changed. */
    List<T> gather();
}
