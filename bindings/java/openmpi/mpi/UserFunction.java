package mpi;

import dunlin.internal.Element;
import java.nio.ByteBuffer;

/**
 * The function of an {@link Op}. Override one of the two methods to set {@code inOut[i] = in[i] op inOut[i]}.
 * What it throws reaches the caller of the reduction.
 */
public abstract class UserFunction {
    private static final ClassValue<Boolean> TAKES_ONLY_ARRAYS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                return type.getMethod("call", ByteBuffer.class, ByteBuffer.class, int.class, Datatype.class)
                           .getDeclaringClass()
                    == UserFunction.class;
            } catch (NoSuchMethodException declaredBelow) {
                throw new AssertionError(declaredBelow);
            }
        }
    };

    public UserFunction() {}

    /** Whether the form for buffers would only convert them. */
    final boolean takesOnlyArrays() {
        return TAKES_ONLY_ARRAYS.get(getClass());
    }

    /** Combines arrays of the datatype's basic type. */
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) throws MPIException {
        throw new UnsupportedOperationException(getClass().getName() + " overrides neither form of call");
    }

    /** Combines buffers. Unless it is overridden, it calls the form for arrays. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        Element element = datatype.element;
        int length = inOut.capacity() / element.size;
        Object left = element.newArray(length);
        Object right = element.newArray(length);
        element.copyAll(left, whole(in), true);
        element.copyAll(right, whole(inOut), true);
        call(left, right, count, datatype);
        element.copyAll(right, whole(inOut), false);
    }

    private static ByteBuffer whole(ByteBuffer buffer) {
        return buffer.duplicate().clear().order(buffer.order());
    }
}
