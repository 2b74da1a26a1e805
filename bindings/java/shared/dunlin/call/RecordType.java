package dunlin.call;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;

/** Takes the records of one class apart, and makes them. */
final class RecordType {
    final RecordComponent[] components;
    private final Field[] fields;
    private final Constructor<?> constructor;

    RecordType(Class<?> type) {
        components = type.getRecordComponents();
        fields = new Field[components.length];
        Class<?>[] types = new Class<?>[ components.length ];
        try {
            for (int i = 0; i < components.length; i++) {
                types[i] = components[i].getType();
                fields[i] = type.getDeclaredField(components[i].getName());
                fields[i].setAccessible(true);
            }
            constructor = type.getDeclaredConstructor(types);
        } catch (ReflectiveOperationException everyRecordHasThem) {
            throw new AssertionError(everyRecordHasThem);
        }
        constructor.setAccessible(true);
    }

    Object get(Object record, int component) {
        try {
            return fields[component].get(record);
        } catch (IllegalAccessException madeAccessible) {
            throw new AssertionError(madeAccessible);
        }
    }

    Object make(Object[] values) {
        try {
            return constructor.newInstance(values);
        } catch (InvocationTargetException refused) {
            throw new IllegalArgumentException("cannot make a "
                                                   + constructor.getDeclaringClass().getSimpleName() + ": "
                                                   + refused.getCause(),
                                               refused.getCause());
        } catch (ReflectiveOperationException madeAccessible) {
            throw new AssertionError(madeAccessible);
        }
    }
}
