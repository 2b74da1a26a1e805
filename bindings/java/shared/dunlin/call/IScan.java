package dunlin.call;

import java.util.function.BinaryOperator;

/** An argument or result whose receiver folds the values of the senders below its own rank. */
public interface IScan<T> {
    /** The left fold from {@code start}, in rank order. Receiver 0 gets the start value. */
    T scan(BinaryOperator<T> operation, T start);
}
