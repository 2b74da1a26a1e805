/* call/method.c: checking and copying declarations. */
#include "method.h"

#include "plain.h"
#include "signature.h"

#include <stdalign.h>
#include <stdlib.h>

/* The functions that give text give what is wrong with a declaration, or NULL. */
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
    parameter->lowest =
        true_lower > 0 && true_lower < extent ? 0 : true_lower & -(MPI_Count)alignof(max_align_t);
    parameter->slack = (size_t)(true_lower + true_extent - parameter->lowest);
    return NULL;
}

static const char *prepare_fold(dn_parameter *parameter, const dunlin_parameter *declared)
{
    if (parameter->shape.count == DUNLIN_VARYING)
        return "varies in size, so no MPI operation can fold it";
    parameter->op = declared->op;
    size_t size = parameter->shape.value_size;
    if (declared->start)
        dn_pack(parameter, declared->start, 0, parameter->shape.count, &parameter->packed_start);
    else
        memset(dn_bytes_extend(&parameter->packed_start, size), 0, size);
    dn_received_reserve(&parameter->partial, parameter, parameter->shape.count, 0);
    dn_received_reserve(&parameter->start, parameter, parameter->shape.count, 0);
    dn_unpack(parameter, dn_bytes_cursor(&parameter->packed_start), parameter->start.data);
    return NULL;
}

static const char *prepare_receiver(dn_parameter *parameter, const dunlin_parameter *declared,
                                    const dn_address *receiver)
{
    bool is_cut = declared->kind == DUNLIN_SCAN && receiver->rank < receiver->senders;
    parameter->values = is_cut ? receiver->rank : receiver->senders;
    parameter->order = declared->order;
    parameter->choose = declared->choose;
    parameter->allocate = declared->allocate;
    parameter->filled = declared->filled;
    parameter->context = declared->context;
    if (declared->order != DUNLIN_ROW_MAJOR && declared->order != DUNLIN_COLUMN_MAJOR)
        return "has no valid order";
    if (declared->choose && !parameter->shape.is_array)
        return "is no distributed array, so it has no part to choose";
    if (declared->allocate && parameter->schema)
        return "arrives as C structs in the library's memory, so it cannot have an allocator";
    bool is_fold = declared->kind == DUNLIN_REDUCE || declared->kind == DUNLIN_SCAN;
    if (!is_fold || !declared->op || declared->op == MPI_OP_NULL)
        return NULL;
    return declared->schema ? "has a schema, so no MPI operation can fold it"
                            : prepare_fold(parameter, declared);
}

/* A type that has a plainer declaration must use it, or its signature would be that of other bytes. */
static const char *check_varying_schema(const dn_schema *schema, const dunlin_parameter *declared)
{
    if (declared->kind == DUNLIN_ARRAY)
        return "is a distributed array, so its schema cannot have strings or lists";
    if (schema->kind == DN_STRING)
        return "is a lone string, which is declared as MPI_CHAR with DUNLIN_VARYING";
    if (schema->kind == DN_LIST && schema->length == 1 && schema->item->is_fixed)
        return "is a list of fixed elements, which is declared as one of them with DUNLIN_VARYING";
    if (declared->count != (declared->type == MPI_BYTE ? DUNLIN_VARYING : 1))
        return "has a schema that varies in size, so it needs count 1, or MPI_BYTE and DUNLIN_VARYING";
    return NULL;
}

/* Takes the schema. Its elements, or their encodings, are bytes to MPI. */
static const char *apply_schema(dn_parameter *parameter, const dunlin_parameter *declared, dn_schema *schema)
{
    bool has_type = declared->type && declared->type != MPI_DATATYPE_NULL;
    const char *fault = has_type && declared->type != MPI_BYTE
                            ? "has a schema, so its datatype is MPI_BYTE or none"
                        : schema->is_fixed ? NULL
                                           : check_varying_schema(schema, declared);
    parameter->type = MPI_BYTE;
    parameter->is_dense = true;
    parameter->shape.element_size = parameter->extent = schema->is_fixed ? schema->size : 1;
    if (!schema->is_fixed)
        parameter->shape.count = DUNLIN_VARYING;
    if (schema->is_fixed || has_type)
        dn_schema_free(schema);
    else
        parameter->schema = schema;
    return fault;
}

static const char *measure_value(dn_parameter *parameter)
{
    if (parameter->shape.count == DUNLIN_VARYING)
        return NULL;
    if (parameter->shape.count < 1 ||
        !dn_size_fits((uint64_t)parameter->shape.count, parameter->shape.element_size))
        return "needs a count of DUNLIN_VARYING, or from 1 to what fills 2^52 bytes";
    parameter->shape.value_size = (size_t)parameter->shape.count * parameter->shape.element_size;
    return NULL;
}

static void print_both(dn_method *method, const char *text)
{
    dn_bytes_print(&method->signature, "%s", text);
    dn_bytes_print(&method->alias, "%s", text);
}

static bool is_list(const dn_parameter *parameter)
{
    return parameter->shape.count == DUNLIN_VARYING && !parameter->shape.is_array;
}

static void print_by_datatype(dn_bytes *text, const dn_parameter *parameter, const dunlin_parameter *declared)
{
    MPI_Count count = parameter->shape.count == DUNLIN_VARYING ? 1 : parameter->shape.count;
    dn_signature_print(text, parameter->type,
                       declared->schema ? count * (MPI_Count)parameter->extent : count);
    if (is_list(parameter))
        dn_bytes_print(text, "[]");
    if (declared->encoding)
        dn_bytes_print(text, " as %s", declared->encoding);
}

static void print_by_schema(dn_bytes *text, const dn_parameter *parameter, const dn_bytes *schema,
                            bool is_fixed)
{
    dn_bytes_print(text, "%s%s", (const char *)schema->data, is_fixed && is_list(parameter) ? "[]" : "");
    if (parameter->shape.count > 1)
        dn_bytes_print(text, "[%lld]", (long long)parameter->shape.count);
}

static void print_parameter(dn_method *method, const dn_parameter *parameter,
                            const dunlin_parameter *declared, const dn_bytes *schema, bool is_fixed)
{
    static const char *const kinds[] = {"", "gather ", "reduce ", "scan ", "array ", "any "};
    print_both(method, kinds[parameter->kind]);
    if (declared->schema)
        print_by_schema(&method->signature, parameter, schema, is_fixed);
    else
        print_by_datatype(&method->signature, parameter, declared);
    if (declared->schema && !declared->encoding)
        print_by_schema(&method->alias, parameter, schema, is_fixed);
    else
        print_by_datatype(&method->alias, parameter, declared);
}

/* Adds it to the method's signature. A failure's message goes on from "argument 2 of s.m ". */
static dunlin_failure *prepare_parameter(dn_method *method, dn_parameter *parameter,
                                         const dunlin_parameter *declared, const dn_address *receiver)
{
    if (declared->kind < DUNLIN_GATHER || declared->kind > DUNLIN_ANY_KIND)
        return dn_failure(DUNLIN_MISUSE, "has no valid kind");
    bool is_array = declared->kind == DUNLIN_ARRAY;
    *parameter = (dn_parameter){.shape.is_array = is_array,
                                .kind = declared->kind,
                                .type = declared->type,
                                .shape.count = is_array ? DUNLIN_VARYING : declared->count,
                                .op = MPI_OP_NULL};
    dn_bytes words = {0};
    dn_schema *schema = NULL;
    dunlin_failure *failure = declared->schema ? dn_schema_parse(declared->schema, &words, &schema) : NULL;
    if (!failure) {
        bool is_fixed = schema && schema->is_fixed;
        const char *fault = schema ? apply_schema(parameter, declared, schema) : measure_type(parameter);
        if (fault || (fault = measure_value(parameter)) ||
            (receiver && (fault = prepare_receiver(parameter, declared, receiver))))
            failure = dn_failure(DUNLIN_MISUSE, "%s", fault);
        else
            print_parameter(method, parameter, declared, &words, is_fixed);
    }
    dn_bytes_free(&words);
    return failure;
}

/* `receiver` is NULL on the side that sends these. */
static dunlin_failure *prepare_list(dn_method *method, dn_parameters *list, int count,
                                    const dunlin_parameter *declared, const dn_address *receiver)
{
    if (count < 0 || (count > 0 && !declared))
        return dn_failure(DUNLIN_MISUSE, "%s has no valid list of %ss", dn_method_name(method), list->noun);
    list->items = dn_allocate((size_t)count, sizeof *list->items);
    list->count = count;
    list->is_dense = list->is_plain = true;
    list->header_size = DN_HEAD_SIZE;
    print_both(method, "(");
    for (int i = 0; i < count; i++) {
        dn_parameter *parameter = &list->items[i];
        print_both(method, i > 0 ? ", " : "");
        dunlin_failure *failure = prepare_parameter(method, parameter, &declared[i], receiver);
        if (failure)
            return dn_failure_prefix(failure, "%s %d of %s ", list->noun, i, dn_method_name(method));
        parameter->kernel = dn_plain_kernel(parameter);
        list->header_size += parameter->shape.value_size;
        list->is_dense &= parameter->is_dense && !parameter->schema && !parameter->shape.is_array &&
                          list->header_size <= DN_MOST_SHORT;
        list->is_plain &= list->is_dense && parameter->kernel;
        list->has_parts = list->has_arrays |= parameter->shape.is_array;
        method->chooses |= list == &method->arguments && parameter->choose;
    }
    print_both(method, ")");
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
    print_both(method, " -> ");
    failure = prepare_list(method, &method->results, declared->result_count, declared->results,
                           side == DUNLIN_CLIENT ? address : NULL);
    method->arguments.has_parts |= method->results.has_parts;
    if (method->results.has_parts)
        method->arguments.is_dense = method->arguments.is_plain = false;
    return failure;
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
        dn_schema_free(list->items[i].schema);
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
        dn_bytes_free(&methods[i].alias);
        free_list(&methods[i].arguments);
        free_list(&methods[i].results);
    }
    free(methods);
}
