/* jni/call.c: dunlin/call.h for dunlin.call.Native. Declarations and values come in a Packet, a direct buffer
 * that the Java layer has written itself. */

#include "call_natives.h"
#include "call_receivers.h"

#include <stdlib.h>
#include <string.h>

typedef const jlong *packet;

/* A server's state for one of its services. */
typedef struct {
    JNIEnv *env;
    jobject server;
    jmethodID run;
    jint service;
} callback;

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

static void return_loan(void *loans)
{
    --*(jlong *)loans;
}

static dunlin_value *take_values(JNIEnv *env, jlong address, jint count)
{
    jlong *loans = (jlong *)address;
    packet from = loans + 1;
    bool may_lend = take(&from);
    dunlin_value *values = allocate(env, count, sizeof *values);
    for (dunlin_value *value = values; value < values + count; value++) {
        const char *data = take_bytes(&from);
        value->counts = take_bytes(&from);
        value->steps = take_bytes(&from);
        value->form = (dunlin_form)take(&from);
        value->count = take(&from);
        value->first = take(&from);
        value->total = take(&from);
        value->part = (const dunlin_part *)take(&from);
        const char *buffer = (const char *)take(&from);
        jlong offset = take(&from);
        value->data = buffer ? buffer + offset : data ? data + offset : NULL;
        value->is_kept = buffer; /* which matters only in a result */
        if (data && may_lend) {
            ++*loans;
            *value = dunlin_lent(*value, return_loan, loans);
        }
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
        parameter->schema = take_bytes(from);
        parameter->context = (void *)take(from);
        if (take(from)) {
            parameter->allocate = receivers_allocate;
            parameter->filled = receivers_filled;
        }
        parameter->choose = take(from) ? receivers_choose : NULL;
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

NATIVE(jlong, serve, jlong intercomm, jlong declarations, jint count, jobject server, jobjectArray receivers)
{
    packet from = (packet)declarations;
    jmethodID method = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, server), "run", "(IIJJ)J");
    dunlin_service *services = allocate(env, count, sizeof *services);
    callback *states = allocate(env, count, sizeof *states);
    for (jint i = 0; i < count; i++) {
        states[i] = (callback){env, server, method, i};
        services[i] = take_service(env, &from, &states[i]);
    }
    receiving outer = receivers_enter(env, receivers);
    dunlin_failure *failure = dunlin_serve((MPI_Comm)intercomm, count, services);
    receivers_leave(outer);
    for (jint i = 0; i < count; i++)
        free_service(&services[i]);
    free(services);
    free(states);
    return (jlong)failure;
}

NATIVE(jlong, answer, jlong invocation, jlong values, jint count)
{
    dunlin_value *results = take_values(env, values, count);
    dunlin_failure *failure = dunlin_return((dunlin_invocation *)invocation, results);
    free(results);
    return (jlong)failure;
}

NATIVE(jboolean, isCancelled, jlong invocation)
{
    return dunlin_cancelled((dunlin_invocation *)invocation);
}

NATIVE(void, chooseAgain, jlong invocation)
{
    dunlin_choose_again((dunlin_invocation *)invocation);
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

NATIVE(jlong, bind, jlong client, jlong declaration, jlongArray made)
{
    packet from = (packet)declaration;
    dunlin_service service = take_service(env, &from, NULL);
    dunlin_proxy *proxy;
    dunlin_failure *failure = dunlin_bind((dunlin_client *)client, &service, &proxy);
    free_service(&service);
    (*env)->SetLongArrayRegion(env, made, 0, 1, &(jlong){(jlong)proxy});
    return (jlong)failure;
}

NATIVE(jlong, want, jlong proxy, jint method, jint result, jlong part)
{
    return (jlong)dunlin_want((dunlin_proxy *)proxy, method, result, (const dunlin_part *)part);
}

NATIVE(jlong, setTimeLimit, jlong client, jdouble seconds)
{
    return (jlong)dunlin_set_time_limit((dunlin_client *)client, seconds);
}

NATIVE(jlong, call, jlong proxy, jint method, jlong values, jint count, jlong results, jobjectArray receivers)
{
    dunlin_value *arguments = take_values(env, values, count);
    receiving outer = receivers_enter(env, receivers);
    dunlin_failure *failure =
        dunlin_call((dunlin_proxy *)proxy, method, arguments, (dunlin_received *)results);
    receivers_leave(outer);
    free(arguments);
    return (jlong)failure;
}

NATIVE(jlong, start, jlong proxy, jint method, jlong values, jint count)
{
    dunlin_value *arguments = take_values(env, values, count);
    dunlin_pending *pending = dunlin_start((dunlin_proxy *)proxy, method, arguments);
    free(arguments);
    return (jlong)pending;
}

NATIVE(jboolean, test, jlong pending, jlong nanoseconds)
{
    return dunlin_test_for((dunlin_pending *)pending, 1e-9 * (double)nanoseconds);
}

NATIVE(void, cancel, jlong pending)
{
    dunlin_cancel((dunlin_pending *)pending);
}

NATIVE(jlong, await, jlong pending, jlong results, jobjectArray receivers)
{
    receiving outer = receivers_enter(env, receivers);
    dunlin_failure *failure = dunlin_wait((dunlin_pending *)pending, (dunlin_received *)results);
    receivers_leave(outer);
    return (jlong)failure;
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

NATIVE(void, describe, jlong array, jint index, jlongArray room)
{
    const dunlin_received *got = (const dunlin_received *)array + index;
    jlong fields[] = {(jlong)got->data, got->count, got->values, (jlong)got->counts, (jlong)got->part};
    (*env)->SetLongArrayRegion(env, room, 0, sizeof fields / sizeof *fields, fields);
}

NATIVE(jlong, addressOf, jobject buffer)
{
    return (jlong)(*env)->GetDirectBufferAddress(env, buffer);
}

NATIVE(jlongArray, failureFields, jlong address)
{
    const dunlin_failure *failure = (const dunlin_failure *)address;
    jlong fields[] = {failure->cause,       failure->side,          failure->rank,
                      failure->earlier,     (jlong)failure->method, (jlong)failure->message,
                      (jlong)failure->text, (jlong)failure->next};
    return new_longs(env, fields, sizeof fields / sizeof *fields);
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
