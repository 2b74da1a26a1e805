/* jni/call_natives.h: what the files with the methods of dunlin.call.Native share. */
#pragma once

#include <dunlin/call.h>
#include <jni.h>
#include <stdlib.h>

#define NATIVE(type, name, ...)                                                        \
    JNIEXPORT type Java_dunlin_call_Native_##name(JNIEnv *env __attribute__((unused)), \
                                                  jclass owner __attribute__((unused)), __VA_ARGS__)

static inline void *allocate(JNIEnv *env, jlong count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        (*env)->FatalError(env, "dunlin.call: out of native memory");
    return memory;
}

/* NULL, with an exception pending, if Java has no room. */
static inline jlongArray new_longs(JNIEnv *env, const void *numbers, jlong count)
{
    jlongArray array = (*env)->NewLongArray(env, (jsize)count);
    if (array)
        (*env)->SetLongArrayRegion(env, array, 0, (jsize)count, numbers);
    return array;
}
