package dunlin.call;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;

/** Makes the arguments and results of collective calls. */
public final class Values {
    private Values() {}

    /** One value for all receivers. */
    public static <T> IScatter<T> one(T value) {
        return new Outgoing<>(Collections.singletonList(value), false);
    }

    /** One value for each receiver, in rank order. */
    public static <T> IScatter<T> each(List<? extends T> values) {
        return new Outgoing<>(new ArrayList<>(values), true);
    }

    static class Incoming<T> implements IScatter<T> {
        private final List<T> values;
        private final int receiver;

        Incoming(List<T> values, int receiver) {
            this.values = values;
            this.receiver = receiver;
        }

        @Override
        public List<T> gather() {
            return Collections.unmodifiableList(values);
        }

        @Override
        public T reduce(BinaryOperator<T> operation, T start) {
            return fold(operation, start, values.size());
        }

        @Override
        public T scan(BinaryOperator<T> operation, T start) {
            return fold(operation, start, Math.min(receiver, values.size()));
        }

        private T fold(BinaryOperator<T> operation, T start, int senders) {
            T folded = start;
            for (T value : values.subList(0, senders)) {
                folded = operation.apply(folded, value);
            }
            return folded;
        }
    }

    static final class Outgoing<T> extends Incoming<T> {
        final List<T> all;
        final boolean scatters;

        Outgoing(List<T> all, boolean scatters) {
            super(all.subList(0, Math.min(1, all.size())), 0);
            this.all = all;
            this.scatters = scatters;
        }
    }
}
