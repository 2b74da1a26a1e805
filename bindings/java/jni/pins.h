/* jni/pins.h: lends Java's arrays to MPI where they lie. dunlin.internal.Pins says when that is safe.
 *
 * While a thread holds pins, it may neither call into Java nor wait without a limit. */
#pragma once

#include <jni.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* In place of an error code: the call was not made. */
enum { DECLINED = -1 };

/* An array that is NULL has the address 0, to which Java's offset is the whole address of the buffer. */
typedef struct {
    jarray read_array, written_array;
    intptr_t read, written;
} pins;

/* Pins the arrays of a Pins if all ranks are about to make the call, and else gives false. */
bool pins_take_together(JNIEnv *env, jobject wanted, MPI_Comm comm, pins *held);

/* For a call that needs no other rank, and makes no progress. False if Java has run out of memory. */
bool pins_take(JNIEnv *env, jarray read, jarray written, pins *held);

/* For a wait that is sure to end under Dunlin, since its messages have been matched. False under another MPI,
 * or if the wait might call into Java. */
bool pins_take_for_progress(JNIEnv *env, jarray read, jarray written, pins *held);

void pins_release(JNIEnv *env, const pins *held);

bool pins_are_held(void);
