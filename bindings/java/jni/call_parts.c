/* jni/call_parts.c: the parts of distributed arrays, for dunlin.call.Native. */

#include "call_natives.h"

#include <string.h>

enum { AXIS_FIELDS = sizeof(dunlin_axis) / sizeof(jlong) };

/* The caller frees it. */
static void *copy_of(JNIEnv *env, jlongArray array)
{
    jsize length = (*env)->GetArrayLength(env, array);
    jlong *copy = allocate(env, length, sizeof *copy);
    (*env)->GetLongArrayRegion(env, array, 0, length, copy);
    return copy;
}

NATIVE(jlong, newPart, jint dimensions, jlongArray fields, jint order, jlongArray made)
{
    dunlin_axis *axes = copy_of(env, fields);
    const dunlin_part *part = NULL;
    dunlin_failure *failure = dunlin_part_new(dimensions, axes, (dunlin_order)order, &part);
    free(axes);
    (*env)->SetLongArrayRegion(env, made, 0, 1, &(jlong){(jlong)part});
    return (jlong)failure;
}

NATIVE(jlong, newList, jlongArray shape, jint order, jlongArray indices, jlongArray made)
{
    MPI_Count *lengths = copy_of(env, shape), *listed = copy_of(env, indices);
    const dunlin_part *part = NULL;
    dunlin_failure *failure =
        dunlin_part_new_list((*env)->GetArrayLength(env, shape), lengths, (dunlin_order)order,
                             (*env)->GetArrayLength(env, indices), listed, &part);
    free(lengths);
    free(listed);
    (*env)->SetLongArrayRegion(env, made, 0, 1, &(jlong){(jlong)part});
    return (jlong)failure;
}

NATIVE(jlong, sharePart, jlong part)
{
    return (jlong)dunlin_part_share((const dunlin_part *)part);
}

NATIVE(void, storePart, jlong part, jlong address)
{
    *(const dunlin_part **)address = (const dunlin_part *)part;
}

NATIVE(void, freePart, jlong part)
{
    dunlin_part_free((const dunlin_part *)part);
}

NATIVE(jlongArray, partFields, jlong address)
{
    const dunlin_part *part = (const dunlin_part *)address;
    jlong fields[2 + AXIS_FIELDS * DUNLIN_MOST_DIMENSIONS] = {part->order, part->count};
    memcpy(fields + 2, part->axes, (size_t)part->dimensions * sizeof *part->axes);
    return new_longs(env, fields, 2 + AXIS_FIELDS * part->dimensions);
}

/* A list that Java sees was made from one of its arrays, so the count fits. */
NATIVE(jlongArray, partIndices, jlong address)
{
    const dunlin_part *part = (const dunlin_part *)address;
    return part->indices ? new_longs(env, part->indices, part->count) : NULL;
}
