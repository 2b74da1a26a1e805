package dunlin.call;

import java.util.function.BinaryOperator;

/** An argument or result whose receiver folds the values of all senders. */
public interface IReduce<T> {
    /** The left fold from {@code start}, in rank order. The operation may be any function. */
    T reduce(BinaryOperator<T> operation, T start);
}
