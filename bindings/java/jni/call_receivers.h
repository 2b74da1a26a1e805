/* jni/call_receivers.h: the callbacks of a dunlin_parameter, which lead to a dunlin.call.Receiver. Their
 * context is its number. */
#pragma once

#include <dunlin/call.h>
#include <jni.h>

/* Where this thread's callbacks find their receivers. */
typedef struct {
    JNIEnv *env;
    jobjectArray receivers;
} receiving;

/* Round each function of the library that receives. They nest, since a server's method may be a client. */
receiving receivers_enter(JNIEnv *env, jobjectArray receivers);
void receivers_leave(receiving outer);

dunlin_chooser receivers_choose;
dunlin_allocator receivers_allocate;
void receivers_filled(void *context);
