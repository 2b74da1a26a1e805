/* jni/memory.c: the native methods of dunlin.internal.Memory, which documents them.
 *
 * They pin an array only around a copy, which waits for nothing. */

#include "pins.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static jfieldID address_field;

JNIEXPORT void Java_dunlin_internal_Memory_prepare(JNIEnv *env, jclass owner, jclass buffer_class)
{
    address_field = (*env)->GetFieldID(env, buffer_class, "address", "J");
}

/* GetDirectBufferAddress reads the same field, after a class test that enters the virtual machine. */
JNIEXPORT jlong Java_dunlin_internal_Memory_addressOf(JNIEnv *env, jclass owner, jobject buffer)
{
    return (*env)->GetLongField(env, buffer, address_field);
}

/* The JDK keeps a slice's parent alive through this attachment, and offers no public way to it. */
JNIEXPORT jobject Java_dunlin_internal_Memory_attachmentOf(JNIEnv *env, jclass owner, jobject buffer)
{
    jclass buffer_class = (*env)->GetObjectClass(env, buffer);
    jmethodID attachment = (*env)->GetMethodID(env, buffer_class, "attachment", "()Ljava/lang/Object;");
    return attachment ? (*env)->CallObjectMethod(env, buffer, attachment) : NULL;
}

JNIEXPORT jlong Java_dunlin_internal_Memory_allocate(JNIEnv *env, jclass owner, jlong bytes)
{
    return (jlong)malloc(bytes);
}

JNIEXPORT void Java_dunlin_internal_Memory_free(JNIEnv *env, jclass owner, jlong address)
{
    free((void *)address);
}

JNIEXPORT jlong Java_dunlin_internal_Memory_reserve(JNIEnv *env, jclass owner, jlong bytes)
{
    void *start =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return 0;
    /* A short message must not cost a huge page. */
    madvise(start, bytes, MADV_NOHUGEPAGE);
    return (jlong)start;
}

JNIEXPORT void Java_dunlin_internal_Memory_unreserve(JNIEnv *env, jclass owner, jlong address, jlong bytes)
{
    munmap((void *)address, bytes);
}

JNIEXPORT void Java_dunlin_internal_Memory_copy(JNIEnv *env, jclass owner, jarray array, jlong offset,
                                                jlong address, jlong bytes, jboolean to_array)
{
    char *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    if (!elements)
        return;
    if (to_array)
        memcpy(elements + offset, (void *)address, bytes);
    else
        memcpy((void *)address, elements + offset, bytes);
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, to_array ? 0 : JNI_ABORT);
}

static int copy_items(const void *from, void *to, MPI_Count count, MPI_Datatype type)
{
    MPI_Count bytes, packed_end = 0, unpacked_end = 0;
    int code = MPI_Pack_size_c(count, type, MPI_COMM_SELF, &bytes);
    if (code != MPI_SUCCESS)
        return code;
    void *packed = malloc(bytes);
    if (!packed)
        return MPI_ERR_NO_MEM;
    code = MPI_Pack_c(from, count, type, packed, bytes, &packed_end, MPI_COMM_SELF);
    if (code == MPI_SUCCESS)
        code = MPI_Unpack_c(packed, packed_end, &unpacked_end, to, count, type, MPI_COMM_SELF);
    free(packed);
    return code;
}

JNIEXPORT jint Java_dunlin_internal_Memory_copyItems(JNIEnv *env, jclass owner, jarray array, jlong offset,
                                                     jlong address, jlong count, jlong type,
                                                     jboolean to_array)
{
    char *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    if (!elements)
        return MPI_ERR_NO_MEM;
    int code = to_array ? copy_items((void *)address, elements + offset, count, (MPI_Datatype)type)
                        : copy_items(elements + offset, (void *)address, count, (MPI_Datatype)type);
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, to_array ? 0 : JNI_ABORT);
    return code;
}

JNIEXPORT jint Java_dunlin_internal_Memory_pack(JNIEnv *env, jclass owner, jarray array, jlong origin,
                                                jlong count, jlong type, jarray packed, jlong at, jlong bytes,
                                                jlong comm, jboolean unpacks)
{
    pins held;
    if (!pins_take(env, unpacks ? packed : array, unpacks ? array : packed, &held))
        return MPI_ERR_NO_MEM;
    MPI_Count position = 0;
    int code = unpacks
                   ? MPI_Unpack_c((void *)(held.read + at), bytes, &position, (void *)(held.written + origin),
                                  count, (MPI_Datatype)type, (MPI_Comm)comm)
                   : MPI_Pack_c((void *)(held.read + origin), count, (MPI_Datatype)type,
                                (void *)(held.written + at), bytes, &position, (MPI_Comm)comm);
    pins_release(env, &held);
    return code;
}
