/* call/method.c: checking and copying declarations. */
#include "method.h"

#include "plain.h"
#include "signature.h"

#include <stdalign.h>
#include <stdlib.h>

static MPI_Count align_down(MPI_Count offset)
{
    return offset & -(MPI_Count)alignof(max_align_t);
}

void dn_received_reserve(dunlin_received *received, const dn_parameter *parameter, MPI_Count count,
                         int values)
{
    size_t offset = (size_t)-align_down(-values * (MPI_Count)sizeof(MPI_Count)), size;
    if (__builtin_mul_overflow(count, parameter->extent, &size) ||
        __builtin_add_overflow(size, offset + parameter->slack, &size))
        dn_out_of_memory(SIZE_MAX);
    if (!received->memory || size > received->memory_size) {
        free(received->memory);
        received->memory = dn_allocate(1, size);
        received->memory_size = size;
    }
    received->counts = values > 0 ? received->memory : NULL;
    received->data = (void *)((uintptr_t)received->memory + offset - (uintptr_t)parameter->lowest);
}

void dunlin_received_free(dunlin_received *received)
{
    free(received->memory);
    *received = (dunlin_received){0};
}

void dn_pack(const dn_parameter *parameter, const void *data, MPI_Count first, MPI_Count count,
             dn_bytes *bytes)
{
    if (count == 0)
        return;
    size_t size = (size_t)count * parameter->shape.element_size;
    const void *from = (const void *)((uintptr_t)data + (size_t)first * parameter->extent);
    uint8_t *to = dn_bytes_extend(bytes, size);
    MPI_Count position = 0;
    if (parameter->is_dense)
        dn_copy(to, from, size);
    else
        MPI_Pack_c(from, count, parameter->type, to, (MPI_Count)size, &position, MPI_COMM_SELF);
}

void dn_unpack_derived(const dn_parameter *parameter, dn_cursor packed, void *data)
{
    MPI_Count position = 0, count = (MPI_Count)(packed.size / parameter->shape.element_size);
    if (count > 0)
        MPI_Unpack_c(packed.data, (MPI_Count)packed.size, &position, data, count, parameter->type,
                     MPI_COMM_SELF);
}

/* The functions from here on give what is wrong with a declaration, or NULL. */
static const char *measure_type(dn_parameter *parameter)
{
    if (!parameter->type || parameter->type == MPI_DATATYPE_NULL)
        return "has no datatype";
    MPI_Count size, lower, extent, true_lower, true_extent;
    MPI_Type_size_c(parameter->type, &size);
    MPI_Type_get_extent_c(parameter->type, &lower, &extent);
    MPI_Type_get_true_extent_c(parameter->type, &true_lower, &true_extent);
    if (size <= 0 || extent <= 0)
        return "has a datatype whose size or extent is not positive";
    parameter->shape.element_size = (size_t)size;
    parameter->extent = (size_t)extent;
    parameter->is_dense = size == extent && dn_type_is_predefined(parameter->type);
    /* A struct whose first fields are left out stays whole. A type of absolute addresses starts far away. */
    parameter->lowest = true_lower > 0 && true_lower < extent ? 0 : align_down(true_lower);
    parameter->slack = (size_t)(true_lower + true_extent - parameter->lowest);
    return NULL;
}

static const char *prepare_fold(dn_parameter *parameter, const dunlin_parameter *declared)
{
    if (parameter->count == DUNLIN_VARYING)
        return "varies in size, so no MPI operation can fold it";
    parameter->op = declared->op;
    size_t size = parameter->shape.value_size;
    if (declared->start)
        dn_pack(parameter, declared->start, 0, parameter->count, &parameter->packed_start);
    else
        memset(dn_bytes_extend(&parameter->packed_start, size), 0, size);
    dn_received_reserve(&parameter->partial, parameter, parameter->count, 0);
    dn_received_reserve(&parameter->start, parameter, parameter->count, 0);
    dn_unpack(parameter, dn_bytes_cursor(&parameter->packed_start), parameter->start.data);
    return NULL;
}

static const char *prepare_parameter(dn_parameter *parameter, const dunlin_parameter *declared,
                                     const dn_address *receiver)
{
    if (declared->kind < DUNLIN_GATHER || declared->kind > DUNLIN_ANY_KIND)
        return "has no valid kind";
    bool is_array = declared->kind == DUNLIN_ARRAY;
    *parameter = (dn_parameter){.shape.is_array = is_array,
                                .kind = declared->kind,
                                .type = declared->type,
                                .count = is_array ? DUNLIN_VARYING : declared->count,
                                .op = MPI_OP_NULL};
    const char *fault = measure_type(parameter);
    if (fault)
        return fault;
    if (parameter->count != DUNLIN_VARYING) {
        if (parameter->count < 1 ||
            (uint64_t)parameter->count > DN_MOST_BYTES / parameter->shape.element_size)
            return "needs a count of DUNLIN_VARYING, or from 1 to what fills 2^52 bytes";
        parameter->shape.value_size = (size_t)parameter->count * parameter->shape.element_size;
    }
    bool is_fold = declared->kind == DUNLIN_REDUCE || declared->kind == DUNLIN_SCAN;
    if (!receiver)
        return NULL;
    bool is_cut = declared->kind == DUNLIN_SCAN && receiver->rank < receiver->senders;
    parameter->values = is_cut ? receiver->rank : receiver->senders;
    return is_fold && declared->op && declared->op != MPI_OP_NULL ? prepare_fold(parameter, declared) : NULL;
}

static void print_parameter(dn_bytes *text, const dn_parameter *parameter, const char *encoding)
{
    static const char *const kinds[] = {"", "gather", "reduce", "scan", "array", "any"};
    bool varies = parameter->count == DUNLIN_VARYING;
    dn_bytes_print(text, "%s ", kinds[parameter->kind]);
    dn_signature_print(text, parameter->type, varies ? 1 : parameter->count);
    if (varies && !parameter->shape.is_array)
        dn_bytes_print(text, "[]");
    if (encoding)
        dn_bytes_print(text, " as %s", encoding);
}

/* `receiver` is NULL on the side that sends these. */
static dunlin_failure *prepare_list(dn_method *method, dn_parameters *list, int count,
                                    const dunlin_parameter *declared, const dn_address *receiver)
{
    if (count < 0 || (count > 0 && !declared))
        return dn_failure(DUNLIN_MISUSE, "%s has no valid list of %ss", dn_method_name(method), list->noun);
    list->items = dn_allocate((size_t)count, sizeof *list->items);
    list->count = count;
    list->is_plain = true;
    list->header_size = DN_HEAD_SIZE;
    dn_bytes_print(&method->signature, "(");
    for (int i = 0; i < count; i++) {
        dn_parameter *parameter = &list->items[i];
        const char *fault = prepare_parameter(parameter, &declared[i], receiver);
        if (fault)
            return dn_failure(DUNLIN_MISUSE, "%s %d of %s %s", list->noun, i, dn_method_name(method), fault);
        dn_bytes_print(&method->signature, "%s", i > 0 ? ", " : "");
        print_parameter(&method->signature, parameter, declared[i].encoding);
        parameter->kernel = dn_plain_kernel(parameter);
        list->header_size += parameter->shape.value_size;
        list->is_plain &= parameter->kernel && list->header_size <= DN_MOST_SHORT;
    }
    dn_bytes_print(&method->signature, ")");
    return NULL;
}

static dunlin_failure *prepare_method(dn_method *method, const dunlin_service *service, int index,
                                      dunlin_side side, const dn_address *address)
{
    const dunlin_method *declared = &service->methods[index];
    if (!declared->name || !*declared->name)
        return dn_failure(DUNLIN_MISUSE, "method %d of %s has no name", index, service->name);
    dn_bytes_print(&method->name, "%s.%s", service->name, declared->name);
    if (side == DUNLIN_SERVER && !declared->run)
        return dn_failure(DUNLIN_MISUSE, "%s has no function to run", dn_method_name(method));

    method->arguments.noun = "argument";
    method->results.noun = "result";
    dunlin_failure *failure = prepare_list(method, &method->arguments, declared->argument_count,
                                           declared->arguments, side == DUNLIN_SERVER ? address : NULL);
    if (failure)
        return failure;
    dn_bytes_print(&method->signature, " -> ");
    return prepare_list(method, &method->results, declared->result_count, declared->results,
                        side == DUNLIN_CLIENT ? address : NULL);
}

dunlin_failure *dn_methods_new(const dunlin_service *service, dunlin_side side, const dn_address *address,
                               dn_method **methods)
{
    if (!service || !service->name || !*service->name)
        return dn_failure(DUNLIN_MISUSE, "a service has no name");
    if (service->method_count < 0 || (service->method_count > 0 && !service->methods))
        return dn_failure(DUNLIN_MISUSE, "%s has no valid list of methods", service->name);
    dn_method *made = dn_allocate((size_t)service->method_count, sizeof *made);
    for (int i = 0; i < service->method_count; i++) {
        dunlin_failure *failure = prepare_method(&made[i], service, i, side, address);
        if (failure) {
            dn_methods_free(made, service->method_count);
            return failure;
        }
    }
    *methods = made;
    return NULL;
}

static void free_list(dn_parameters *list)
{
    for (int i = 0; i < list->count; i++) {
        dn_bytes_free(&list->items[i].packed_start);
        dunlin_received_free(&list->items[i].start);
        dunlin_received_free(&list->items[i].partial);
    }
    free(list->items);
}

void dn_methods_free(dn_method *methods, int count)
{
    for (int i = 0; i < count; i++) {
        dn_bytes_free(&methods[i].name);
        dn_bytes_free(&methods[i].signature);
        free_list(&methods[i].arguments);
        free_list(&methods[i].results);
    }
    free(methods);
}
