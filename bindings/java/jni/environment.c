/* jni/environment.c: the native method of dunlin.internal.Environment. */

#include <jni.h>

/* Absent under another MPI. */
__attribute__((weak)) void dn_runtime_count_thread(int change);

JNIEXPORT jboolean Java_dunlin_internal_Environment_countThread(JNIEnv *env, jclass owner, jint change)
{
    (void)env, (void)owner;
    if (!dn_runtime_count_thread)
        return JNI_FALSE;
    dn_runtime_count_thread(change);
    return JNI_TRUE;
}
