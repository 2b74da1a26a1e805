/* jni/call_receivers.c: lets the library write into Java's arrays, and ask Java for parts.
 *
 * It asks for an array only once the senders' messages have come, so the array may be pinned until it is
 * filled. */

#include "call_receivers.h"

#include "call_natives.h"
#include "pins.h"

#include <string.h>

static jmethodID allocate_method, size_method, choose_method;

static _Thread_local receiving current;

/* The array or buffer that is being filled: in place, or else by way of a copy. */
static _Thread_local struct {
    jobject receiver;
    jarray array;
    pins held;
    void *copy;
    size_t bytes;
} landing;

NATIVE(void, prepare, jclass receiver)
{
    allocate_method = (*env)->GetMethodID(env, receiver, "allocate", "(IJ)Ljava/lang/Object;");
    size_method = (*env)->GetMethodID(env, receiver, "elementSize", "()I");
    choose_method = (*env)->GetMethodID(env, receiver, "choose", "([JJ)J");
}

receiving receivers_enter(JNIEnv *env, jobjectArray receivers)
{
    receiving outer = current;
    current = (receiving){env, receivers};
    return outer;
}

void receivers_leave(receiving outer)
{
    current = outer;
}

static jobject receiver_of(void *context)
{
    return (*current.env)->GetObjectArrayElement(current.env, current.receivers, (jsize)(intptr_t)context);
}

/* Java catches all that it can, so only a lack of memory or of stack comes here. */
static bool has_thrown(JNIEnv *env)
{
    bool thrown = (*env)->ExceptionCheck(env);
    if (thrown)
        (*env)->ExceptionDescribe(env);
    return thrown;
}

dunlin_failure *receivers_choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                                 const dunlin_part **part)
{
    (void)rank, (void)servers;
    JNIEnv *env = current.env;
    jobject receiver = receiver_of(context);
    jlongArray lengths = new_longs(env, shape, dimensions);
    jlong failure = lengths ? (*env)->CallLongMethod(env, receiver, choose_method, lengths, (jlong)part) : 0;
    if (has_thrown(env))
        failure = (jlong)dunlin_fail_with("the chooser could not run; the server has printed why");
    (*env)->DeleteLocalRef(env, lengths);
    (*env)->DeleteLocalRef(env, receiver);
    return (dunlin_failure *)failure;
}

static void *find_room(JNIEnv *env, MPI_Count count)
{
    void *direct = (*env)->GetDirectBufferAddress(env, landing.array);
    if (direct)
        return direct;
    if (pins_take_for_progress(env, NULL, landing.array, &landing.held))
        return (void *)landing.held.written;
    landing.held = (pins){0};
    if (has_thrown(env))
        return NULL;
    landing.bytes = (size_t)count * (size_t)(*env)->CallIntMethod(env, landing.receiver, size_method);
    return landing.copy = has_thrown(env) ? NULL : malloc(landing.bytes);
}

void *receivers_allocate(void *context, dunlin_received *received, int index, MPI_Count count)
{
    (void)received;
    JNIEnv *env = current.env;
    landing.receiver = receiver_of(context);
    landing.array = (*env)->CallObjectMethod(env, landing.receiver, allocate_method, index, (jlong)count);
    return has_thrown(env) || !landing.array || count == 0 ? NULL : find_room(env, count);
}

void receivers_filled(void *context)
{
    (void)context;
    JNIEnv *env = current.env;
    if (landing.copy && pins_take(env, NULL, landing.array, &landing.held))
        memcpy((void *)landing.held.written, landing.copy, landing.bytes);
    else if (landing.copy)
        (*env)->FatalError(env, "dunlin.call: out of native memory");
    pins_release(env, &landing.held);
    free(landing.copy);
    (*env)->DeleteLocalRef(env, landing.array);
    (*env)->DeleteLocalRef(env, landing.receiver);
    memset(&landing, 0, sizeof landing);
}
