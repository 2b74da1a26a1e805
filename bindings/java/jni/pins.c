/* jni/pins.c: the functions of pins.h, and the native methods of dunlin.internal.Pins. */

#include "pins.h"

#include <sched.h>
#include <stdatomic.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Absent under another MPI, where arrays are always copied. */
__attribute__((weak)) bool dn_pinning_can_cancel(MPI_Comm comm, int receiver, int sender);
__attribute__((weak)) void dn_pinning_cancel_send(MPI_Request send);
__attribute__((weak)) bool dn_pinning_meet(MPI_Comm comm, int64_t patience);

/* Any call that makes progress may run a pending operation that is written in Java. So each of these counts
 * is raised before the other is read, and nobody goes on while both are positive. */
static atomic_int pinning_calls, java_operations;
static _Thread_local bool is_pinning;

static jfieldID read_field, written_field, patience_field;

JNIEXPORT void Java_dunlin_internal_Pins_prepare(JNIEnv *env, jclass owner)
{
    read_field = (*env)->GetFieldID(env, owner, "read", "Ljava/lang/Object;");
    written_field = (*env)->GetFieldID(env, owner, "written", "Ljava/lang/Object;");
    patience_field = (*env)->GetFieldID(env, owner, "patience", "J");
}

JNIEXPORT void Java_dunlin_internal_Pins_forbid(JNIEnv *env, jclass owner)
{
    java_operations++;
    while (pinning_calls > 0)
        sched_yield();
}

JNIEXPORT void Java_dunlin_internal_Pins_allow(JNIEnv *env, jclass owner)
{
    java_operations--;
}

bool pins_are_held(void)
{
    return is_pinning;
}

static intptr_t pin(JNIEnv *env, jarray array)
{
    return array ? (intptr_t)(*env)->GetPrimitiveArrayCritical(env, array, NULL) : 0;
}

void pins_release(JNIEnv *env, const pins *held)
{
    if (is_pinning) {
        is_pinning = false;
        pinning_calls--;
    }
    if (held->written)
        (*env)->ReleasePrimitiveArrayCritical(env, held->written_array, (void *)held->written, 0);
    if (held->read)
        (*env)->ReleasePrimitiveArrayCritical(env, held->read_array, (void *)held->read, JNI_ABORT);
}

bool pins_take(JNIEnv *env, jarray read, jarray written, pins *held)
{
    *held = (pins){read, written, pin(env, read), 0};
    held->written = read && !held->read ? 0 : pin(env, written);
    if ((!read || held->read) && (!written || held->written))
        return true;
    pins_release(env, held);
    return false;
}

bool pins_take_for_progress(JNIEnv *env, jarray read, jarray written, pins *held)
{
    if (!dn_pinning_meet || java_operations > 0 || !pins_take(env, read, written, held))
        return false;
    is_pinning = true;
    pinning_calls++;
    if (java_operations == 0)
        return true;
    pins_release(env, held);
    return false;
}

static bool take_wanted(JNIEnv *env, jobject wanted, pins *held)
{
    return pins_take_for_progress(env, (*env)->GetObjectField(env, wanted, read_field),
                                  (*env)->GetObjectField(env, wanted, written_field), held);
}

/* Taking a pin may wait for a collection, which waits for other threads' pins. So it comes before the
 * meeting, after which other ranks count on this one. */
bool pins_take_together(JNIEnv *env, jobject wanted, MPI_Comm comm, pins *held)
{
    jlong patience = (*env)->GetLongField(env, wanted, patience_field);
    if (!take_wanted(env, wanted, held))
        return false;
    if (dn_pinning_meet(comm, patience))
        return true;
    pins_release(env, held);
    return false;
}

/* ---- Messages ---- */

/* The halves of an exchange, in the order of their bits in Pins. */
enum { SEND, RECEIVE, HALVES };

typedef struct {
    MPI_Request requests[HALVES];
    MPI_Status *statuses[HALVES];
    int code; /* the first failure */
} exchange;

static void note(exchange *self, int code)
{
    if (self->code == MPI_SUCCESS)
        self->code = code;
}

static bool is_under_way(exchange *self)
{
    int done;
    for (int half = 0; half < HALVES; half++)
        if (self->requests[half] != MPI_REQUEST_NULL)
            note(self, MPI_Test(&self->requests[half], &done, self->statuses[half]));
    return self->requests[SEND] != MPI_REQUEST_NULL || self->requests[RECEIVE] != MPI_REQUEST_NULL;
}

/* Gives a bit for each half that has been taken back. */
static int withdraw(exchange *self)
{
    int withdrawn = 0, cancelled;
    if (self->requests[SEND] != MPI_REQUEST_NULL)
        dn_pinning_cancel_send(self->requests[SEND]);
    if (self->requests[RECEIVE] != MPI_REQUEST_NULL)
        note(self, MPI_Cancel(&self->requests[RECEIVE]));
    for (int half = 0; half < HALVES; half++)
        if (self->requests[half] != MPI_REQUEST_NULL) {
            note(self, MPI_Wait(&self->requests[half], self->statuses[half]));
            MPI_Test_cancelled(self->statuses[half], &cancelled);
            withdrawn |= cancelled ? 1 << half : 0;
        }
    return withdrawn;
}

JNIEXPORT jint Java_dunlin_internal_Pins_exchange(JNIEnv *env, jobject wanted, jlong out, jint out_count,
                                                  jlong out_type, jint receiver, jint send_tag, jlong in,
                                                  jint in_count, jlong in_type, jint sender, jint receive_tag,
                                                  jlong comm, jlong status, jlong left)
{
    double patience = 1e-9 * (double)(*env)->GetLongField(env, wanted, patience_field);
    pins held;
    if (!dn_pinning_can_cancel || !dn_pinning_can_cancel((MPI_Comm)comm, receiver, sender) ||
        !take_wanted(env, wanted, &held))
        return DECLINED;

    exchange self = {{MPI_REQUEST_NULL, MPI_REQUEST_NULL}, {&(MPI_Status){0}, (MPI_Status *)status}, 0};
    if (sender != MPI_PROC_NULL)
        self.code = MPI_Irecv((void *)(held.written + in), in_count, (MPI_Datatype)in_type, sender,
                              receive_tag, (MPI_Comm)comm, &self.requests[RECEIVE]);
    if (receiver != MPI_PROC_NULL && self.code == MPI_SUCCESS)
        self.code = MPI_Isend((void *)(held.read + out), out_count, (MPI_Datatype)out_type, receiver,
                              send_tag, (MPI_Comm)comm, &self.requests[SEND]);
    for (double deadline = MPI_Wtime() + patience; is_under_way(&self) && MPI_Wtime() < deadline;)
        continue;
    *(int *)left = withdraw(&self);
    pins_release(env, &held);
    return self.code;
}
