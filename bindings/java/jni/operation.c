/* jni/operation.c: lets MPI call the reductions that users write in Java. See dunlin.internal.Operation. */

#include <jni.h>
#include <mpi.h>

static JavaVM *machine;
static jclass operation_class;
static jmethodID combine_method;

/* Operation.combine catches every exception, so none is pending when MPI goes on. */
static void combine(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    JNIEnv *env;
    /* This does nothing in a Java thread. An MPI library may also call from a progress thread of its own. */
    if ((*machine)->AttachCurrentThreadAsDaemon(machine, (void **)&env, NULL) != JNI_OK)
        MPI_Abort(MPI_COMM_WORLD, MPI_ERR_OP);
    (*env)->CallStaticVoidMethod(env, operation_class, combine_method, (jlong)in, (jlong)in_out, *count,
                                 (jlong)*type);
    if ((*env)->ExceptionCheck(env)) {
        (*env)->ExceptionDescribe(env);
        MPI_Abort(MPI_COMM_WORLD, MPI_ERR_OP);
    }
}

JNIEXPORT jlong Java_dunlin_internal_Operation_callback(JNIEnv *env, jclass owner)
{
    (*env)->GetJavaVM(env, &machine);
    operation_class = (*env)->NewGlobalRef(env, owner);
    combine_method = (*env)->GetStaticMethodID(env, owner, "combine", "(JJIJ)V");
    return (jlong)combine;
}
