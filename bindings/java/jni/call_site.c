/* jni/call_site.c: lets Dunlin's reports point into Java code. See dunlin.internal.CallSite. */

#include "pins.h"

#include <stdio.h>

/* Absent under another MPI. */
__attribute__((weak)) void dn_source_set_finder(bool (*finder)(char *text, size_t room));

static JavaVM *machine;
static jclass site_class;
static jmethodID describe_method;

static bool find(char *text, size_t room)
{
    JNIEnv *env;
    if (pins_are_held() || (*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8) != JNI_OK ||
        (*env)->ExceptionCheck(env))
        return false;
    jstring site = (*env)->CallStaticObjectMethod(env, site_class, describe_method);
    const char *words =
        !(*env)->ExceptionCheck(env) && site ? (*env)->GetStringUTFChars(env, site, NULL) : NULL;
    (*env)->ExceptionClear(env);
    if (words) {
        snprintf(text, room, "%s", words);
        (*env)->ReleaseStringUTFChars(env, site, words);
    }
    (*env)->DeleteLocalRef(env, site);
    return words != NULL;
}

JNIEXPORT void Java_dunlin_internal_CallSite_offer(JNIEnv *env, jclass owner)
{
    (*env)->GetJavaVM(env, &machine);
    site_class = (*env)->NewGlobalRef(env, owner);
    describe_method = (*env)->GetStaticMethodID(env, owner, "describe", "()Ljava/lang/String;");
    if (dn_source_set_finder)
        dn_source_set_finder(find);
}
