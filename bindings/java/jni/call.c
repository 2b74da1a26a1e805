/* jni/call.c: dunlin/call.h for dunlin.call.Native. Declarations and values come in a Packet, a direct buffer
 * that the Java layer has written itself. */

#include <dunlin/call.h>
#include <jni.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE(type, name, ...)                                                        \
    JNIEXPORT type Java_dunlin_call_Native_##name(JNIEnv *env __attribute__((unused)), \
                                                  jclass owner __attribute__((unused)), __VA_ARGS__)

typedef const jlong *packet;

/* A server's state for one of its services. */
typedef struct {
    JNIEnv *env;
    jobject server;
    jmethodID run;
    jint service;
} callback;

static void *allocate(JNIEnv *env, jlong count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        (*env)->FatalError(env, "dunlin.call: out of native memory");
    return memory;
}

static jlong take(packet *from)
{
    return *(*from)++;
}

static const void *take_bytes(packet *from)
{
    size_t size = (size_t)take(from);
    const void *bytes = size > 0 ? *from : NULL;
    *from += (size + sizeof(jlong) - 1) / sizeof(jlong);
    return bytes;
}

static dunlin_value *take_values(JNIEnv *env, jobject buffer, jint count)
{
    packet from = (*env)->GetDirectBufferAddress(env, buffer);
    dunlin_value *values = allocate(env, count, sizeof *values);
    for (dunlin_value *value = values; value < values + count; value++) {
        value->data = take_bytes(&from);
        value->counts = take_bytes(&from);
        value->form = (dunlin_form)take(&from);
        value->count = take(&from);
        value->first = take(&from);
        value->total = take(&from);
    }
    return values;
}

static const dunlin_parameter *take_parameters(JNIEnv *env, packet *from, int *count)
{
    *count = (int)take(from);
    dunlin_parameter *parameters = allocate(env, *count, sizeof *parameters);
    for (dunlin_parameter *parameter = parameters; parameter < parameters + *count; parameter++) {
        parameter->kind = (dunlin_kind)take(from);
        parameter->type = (MPI_Datatype)take(from);
        parameter->count = take(from);
        parameter->encoding = take_bytes(from);
    }
    return parameters;
}

static dunlin_failure *run(dunlin_invocation *call)
{
    const callback *target = call->state;
    JNIEnv *env = target->env;
    jlong failure = (*env)->CallLongMethod(env, target->server, target->run, target->service, call->method,
                                           (jlong)call->arguments, (jlong)call);
    if (!(*env)->ExceptionCheck(env))
        return (dunlin_failure *)failure;
    (*env)->ExceptionDescribe(env);
    return dunlin_fail_with("an exception that could not be described; the server has printed it");
}

static dunlin_service take_service(JNIEnv *env, packet *from, callback *state)
{
    const char *name = take_bytes(from);
    int count = (int)take(from);
    dunlin_method *methods = allocate(env, count, sizeof *methods);
    for (dunlin_method *method = methods; method < methods + count; method++) {
        method->name = take_bytes(from);
        method->arguments = take_parameters(env, from, &method->argument_count);
        method->results = take_parameters(env, from, &method->result_count);
        method->run = run;
    }
    return (dunlin_service){name, count, methods, state};
}

static void free_service(const dunlin_service *service)
{
    for (int i = 0; i < service->method_count; i++) {
        free((void *)service->methods[i].arguments);
        free((void *)service->methods[i].results);
    }
    free((void *)service->methods);
}

static jlongArray new_longs(JNIEnv *env, const jlong *numbers, size_t size)
{
    jsize count = (jsize)(size / sizeof *numbers);
    jlongArray array = (*env)->NewLongArray(env, count);
    if (array)
        (*env)->SetLongArrayRegion(env, array, 0, count, numbers);
    return array;
}

NATIVE(jlong, serve, jlong intercomm, jobject buffer, jint count, jobject server)
{
    packet from = (*env)->GetDirectBufferAddress(env, buffer);
    jmethodID method = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, server), "run", "(IIJJ)J");
    dunlin_service *services = allocate(env, count, sizeof *services);
    callback *states = allocate(env, count, sizeof *states);
    for (jint i = 0; i < count; i++) {
        states[i] = (callback){env, server, method, i};
        services[i] = take_service(env, &from, &states[i]);
    }
    dunlin_failure *failure = dunlin_serve((MPI_Comm)intercomm, count, services);
    for (jint i = 0; i < count; i++)
        free_service(&services[i]);
    free(services);
    free(states);
    return (jlong)failure;
}

NATIVE(jlong, answer, jlong invocation, jobject buffer, jint count)
{
    dunlin_value *results = take_values(env, buffer, count);
    dunlin_failure *failure = dunlin_return((dunlin_invocation *)invocation, results);
    free(results);
    return (jlong)failure;
}

NATIVE(jlong, fail, jbyteArray message)
{
    jbyte *text = (*env)->GetByteArrayElements(env, message, NULL);
    dunlin_failure *failure = dunlin_fail_with((const char *)text);
    if (text)
        (*env)->ReleaseByteArrayElements(env, message, text, JNI_ABORT);
    return (jlong)failure;
}

NATIVE(jlong, connect, jlong intercomm, jlongArray made)
{
    dunlin_client *client;
    dunlin_failure *failure = dunlin_connect((MPI_Comm)intercomm, &client);
    (*env)->SetLongArrayRegion(env, made, 0, 1, &(jlong){(jlong)client});
    return (jlong)failure;
}

NATIVE(jlong, bind, jlong client, jobject buffer, jlongArray made)
{
    packet from = (*env)->GetDirectBufferAddress(env, buffer);
    dunlin_service service = take_service(env, &from, NULL);
    dunlin_proxy *proxy;
    dunlin_failure *failure = dunlin_bind((dunlin_client *)client, &service, &proxy);
    free_service(&service);
    (*env)->SetLongArrayRegion(env, made, 0, 1, &(jlong){(jlong)proxy});
    return (jlong)failure;
}

NATIVE(jlong, call, jlong proxy, jint method, jobject buffer, jint count, jlong results)
{
    dunlin_value *arguments = take_values(env, buffer, count);
    dunlin_failure *failure =
        dunlin_call((dunlin_proxy *)proxy, method, arguments, (dunlin_received *)results);
    free(arguments);
    return (jlong)failure;
}

NATIVE(jlong, start, jlong proxy, jint method, jobject buffer, jint count)
{
    dunlin_value *arguments = take_values(env, buffer, count);
    dunlin_pending *pending = dunlin_start((dunlin_proxy *)proxy, method, arguments);
    free(arguments);
    return (jlong)pending;
}

NATIVE(jboolean, test, jlong pending)
{
    return dunlin_test((dunlin_pending *)pending);
}

NATIVE(jlong, await, jlong pending, jlong results)
{
    return (jlong)dunlin_wait((dunlin_pending *)pending, (dunlin_received *)results);
}

NATIVE(jlong, stop, jlong client)
{
    return (jlong)dunlin_stop((dunlin_client *)client);
}

NATIVE(jlong, newResults, jint count)
{
    return (jlong)allocate(env, count, sizeof(dunlin_received));
}

NATIVE(void, freeResults, jlong results, jint count)
{
    for (jint i = 0; i < count; i++)
        dunlin_received_free((dunlin_received *)results + i);
    free((void *)results);
}

NATIVE(jlongArray, receivedFields, jlong array, jint index)
{
    const dunlin_received *got = (const dunlin_received *)array + index;
    jlong fields[] = {(jlong)got->data, got->count, got->values, (jlong)got->counts, got->first, got->total};
    return new_longs(env, fields, sizeof fields);
}

NATIVE(jlongArray, failureFields, jlong address)
{
    const dunlin_failure *failure = (const dunlin_failure *)address;
    jlong fields[] = {failure->cause,       failure->side,          failure->rank,
                      failure->earlier,     (jlong)failure->method, (jlong)failure->message,
                      (jlong)failure->text, (jlong)failure->next};
    return new_longs(env, fields, sizeof fields);
}

NATIVE(void, freeFailures, jlong list)
{
    dunlin_failure_free((dunlin_failure *)list);
}

NATIVE(jobject, wrap, jlong address, jint size)
{
    return (*env)->NewDirectByteBuffer(env, (void *)address, size);
}

NATIVE(jint, textLength, jlong address)
{
    return (jint)strlen((const char *)address);
}

NATIVE(jint, rank, jlong comm)
{
    int rank = 0;
    if ((MPI_Comm)comm != MPI_COMM_NULL)
        MPI_Comm_rank((MPI_Comm)comm, &rank);
    return rank;
}
