package dunlin.call;

import dunlin.internal.Element;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.StringJoiner;

/** Finds the {@link Shape} of a Java type. */
final class Shapes {
    /** It also stops the search in a record that contains itself. */
    private static final int DEEPEST_NESTING = 32;

    private Shapes() {}

    /**
     * Whether a parameter of this type has a schema. Java's serialization keeps the types that it serves
     * better, since it allows null anywhere.
     */
    static boolean crosses(Type type) {
        Type leaf = type;
        boolean hasList = false;
        for (; itemOf(leaf) != null; leaf = itemOf(leaf)) {
            hasList |= !(leaf instanceof Class);
        }
        if (!(leaf instanceof Class<?> plain)) {
            return false;
        }
        if (plain.isRecord()) {
            return !Serializable.class.isAssignableFrom(plain);
        }
        return !hasList && (plain == String.class || (leaf == type ? unboxed(plain) : plain).isPrimitive());
    }

    /** Throws if some part of the type has no schema. */
    static Shape of(Type type) {
        return of(type, null, 0, 0);
    }

    /** The type is that of {@code field}, if there is one, without so many of its dimensions. */
    private static Shape of(Type type, RecordComponent field, int dimension, int depth) {
        if (depth > DEEPEST_NESTING) {
            throw refusal(field, "contains itself, or is nested more than " + DEEPEST_NESTING + " deep");
        }
        Length length = field == null ? null : field.getAnnotation(Length.class);
        boolean hasLength = length != null && dimension < length.value().length;
        if (hasLength && (itemOf(type) == null || length.value()[dimension] < 1)) {
            throw refusal(field, "has a @Length that is not positive, or for more dimensions than it has");
        }
        if (itemOf(type) != null) {
            return new ListShape(of(itemOf(type), field, dimension + 1, depth + 1),
                                 type instanceof ParameterizedType ? null : erased(itemOf(type)),
                                 hasLength ? length.value()[dimension] : ListShape.ANY_LENGTH);
        }
        Shape shape = single(type, field, depth);
        if (isUnsigned(field) && !shape.schema.matches("uint\\d+|byte")) {
            throw refusal(field, "is @Unsigned, but no integer");
        }
        return shape;
    }

    private static Shape single(Type type, RecordComponent field, int depth) {
        if (type instanceof Class<?> plain) {
            if (unboxed(plain).isPrimitive() && plain != Void.class) {
                return new Shape.Numeric(Element.of(Array.newInstance(unboxed(plain), 0)), isUnsigned(field));
            }
            if (plain == String.class) {
                return new Shape.Text();
            }
            if (plain.isEnum()) {
                return new Shape.Choice(plain);
            }
            if (plain.isRecord() && plain.getRecordComponents().length > 0) {
                return record(plain, depth);
            }
        }
        throw refusal(field, "is a " + type.getTypeName() + ", which other languages do not have");
    }

    private static Shape record(Class<?> type, int depth) {
        RecordType record = new RecordType(type);
        Shape[] fields = new Shape[record.components.length];
        StringJoiner schema = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < fields.length; i++) {
            RecordComponent field = record.components[i];
            fields[i] = of(field.getGenericType(), field, 0, depth + 1);
            schema.add(field.getName() + ": " + fields[i].schema);
        }
        return RecordShape.of(type == Complex.class ? "complex128" : schema.toString(), record, fields);
    }

    /** What an array or a List holds, or null for any other type. */
    private static Type itemOf(Type type) {
        if (type instanceof ParameterizedType generic) {
            return generic.getRawType() == List.class ? generic.getActualTypeArguments()[0] : null;
        }
        if (type instanceof GenericArrayType array) {
            return array.getGenericComponentType();
        }
        return type instanceof Class<?> plain ? plain.getComponentType() : null;
    }

    private static Class<?> erased(Type type) {
        if (type instanceof GenericArrayType array) {
            return erased(array.getGenericComponentType()).arrayType();
        }
        return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    }

    private static Class<?> unboxed(Class<?> type) {
        return MethodType.methodType(type).unwrap().returnType();
    }

    private static boolean isUnsigned(RecordComponent field) {
        return field != null && field.isAnnotationPresent(Unsigned.class);
    }

    private static IllegalArgumentException refusal(RecordComponent field, String fault) {
        String name =
            field == null ? "the value" : field.getDeclaringRecord().getSimpleName() + "." + field.getName();
        return new IllegalArgumentException(
            name + " " + fault + "; between Java ranks, a record that is Serializable may hold anything");
    }
}
