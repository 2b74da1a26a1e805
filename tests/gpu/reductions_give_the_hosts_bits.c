/* ranks: 3 */
/* Every predefined operation, on every type that it takes, gives the same bits in device memory as in the
 * host's. Only NaNs may differ from each other. */
#include "numbers.h"
#include "ring.h"

/* The first is enough for the ranks to reduce from device to device. */
enum { LONG_BYTES = 258 * KIB, SHORT_COUNT = 111, FEWEST_PAIRS = 300 };

typedef enum { ALLREDUCE, REDUCE, REDUCE_SCATTER_BLOCK, SCAN, LOCAL } call;

static const char *const call_names[] = {"MPI_Allreduce", "MPI_Reduce", "MPI_Reduce_scatter_block",
                                         "MPI_Scan", "MPI_Reduce_local"};

#define OPERATION(op) \
    {                 \
#op, op       \
    }
static const struct operation {
    const char *name;
    MPI_Op op;
} operations[] = {OPERATION(MPI_SUM),  OPERATION(MPI_PROD), OPERATION(MPI_MIN),    OPERATION(MPI_MAX),
                  OPERATION(MPI_BAND), OPERATION(MPI_BOR),  OPERATION(MPI_BXOR),   OPERATION(MPI_LAND),
                  OPERATION(MPI_LOR),  OPERATION(MPI_LXOR), OPERATION(MPI_MINLOC), OPERATION(MPI_MAXLOC)};

typedef struct {
    const struct operation *operation;
    const number_type *type;
    call call;
    int count;
} reduction;

static random_state own;

static void reduce(const reduction *it, const void *out, void *in)
{
    MPI_Datatype type = it->type->type;
    MPI_Op op = it->operation->op;
    if (it->call == ALLREDUCE)
        MPI_Allreduce(out, in, it->count, type, op, MPI_COMM_WORLD);
    else if (it->call == REDUCE)
        MPI_Reduce(out, in, it->count, type, op, ranks / 2, MPI_COMM_WORLD);
    else if (it->call == REDUCE_SCATTER_BLOCK)
        MPI_Reduce_scatter_block(out, in, it->count / ranks, type, op, MPI_COMM_WORLD);
    else if (it->call == SCAN)
        MPI_Scan(out, in, it->count, type, op, MPI_COMM_WORLD);
    else
        MPI_Reduce_local(out, in, it->count, type, op);
}

/* Where the two differ only in ways that are allowed, this expects what is there. */
static void allow_other_nans(const reduction *it, const guarded *in)
{
    char *actual = malloc(in->size), *normal = malloc(in->size);
    gpu_read(actual, in->data, in->size);
    numbers_normalize(it->type, memcpy(normal, actual, in->size), it->count);
    numbers_normalize(it->type, in->expected, it->count);
    size_t extent = number_extent(it->type);
    for (size_t at = 0; at < in->size; at += extent)
        if (memcmp(normal + at, in->expected + at, extent) == 0)
            memcpy(in->expected + at, actual + at, extent);
    free(actual);
    free(normal);
}

static void compare(reduction it, memory_kind from, memory_kind to)
{
    size_t extent = number_extent(it.type);
    guarded out = guarded_new(from, it.count * extent, random_between(&own, 0, 1) * extent);
    guarded in = guarded_new(to, out.size, random_between(&own, 0, 1) * extent);
    numbers_draw(it.type, out.expected, it.count, &own);
    guarded_store(&out);
    if (it.call == LOCAL) {
        numbers_draw(it.type, in.expected, it.count, &own);
        guarded_store(&in);
    }

    reduce(&it, out.data, in.data);
    reduce(&it, out.expected, in.expected);
    if (it.type->parts > 0)
        allow_other_nans(&it, &in);
    CHECK_GUARDED(&in, "%s of %d %s by %s, from %s memory,", call_names[it.call], it.count, it.type->name,
                  it.operation->name, memory_names[from]);
    CHECK_GUARDED(&out, "the send of %s", call_names[it.call]);
    guarded_free(&out);
    guarded_free(&in);
}

static void compare_everywhere(const struct operation *operation, const number_type *type, int turn)
{
    int long_count = LONG_BYTES / (int)number_extent(type) + 1;
    if (!type->is_alias) {
        compare((reduction){operation, type, ALLREDUCE, SHORT_COUNT}, PLAIN_MEMORY, POOLED_MEMORY);
        compare((reduction){operation, type, turn % 2 ? ALLREDUCE : turn / 2 % LOCAL, long_count},
                PLAIN_MEMORY, PLAIN_MEMORY);
    }
    /* The order of floating-point operations shows only in these. */
    for (call call = 0; call < LOCAL && type->type == MPI_DOUBLE && operation->op == MPI_SUM; call++) {
        compare((reduction){operation, type, call, 4 * long_count}, PLAIN_MEMORY, PLAIN_MEMORY);
        compare((reduction){operation, type, call, long_count}, gpu_draw_kind(&own), gpu_draw_kind(&own));
        compare((reduction){operation, type, call, SHORT_COUNT}, gpu_draw_kind(&own), gpu_draw_kind(&own));
    }
    if (turn % ranks != rank)
        return;
    compare((reduction){operation, type, LOCAL, SHORT_COUNT}, PLAIN_MEMORY, PLAIN_MEMORY);
    if (!type->is_alias) {
        compare((reduction){operation, type, LOCAL, 3001}, gpu_draw_device_kind(&own),
                gpu_draw_device_kind(&own));
        compare((reduction){operation, type, LOCAL, SHORT_COUNT}, HOST_MEMORY, gpu_draw_device_kind(&own));
        compare((reduction){operation, type, LOCAL, SHORT_COUNT}, gpu_draw_device_kind(&own), HOST_MEMORY);
    }
}

static bool takes(const struct operation *operation, const number_type *type)
{
    _Alignas(16) char items[2][32] = {0};
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int code = MPI_Reduce_local(items[0], items[1], 1, type->type, operation->op);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    return code == MPI_SUCCESS;
}

int main(void)
{
    ring_start();
    own.seed = rank;
    int pairs = 0;
    for (const struct operation *operation = operations; operation < operations + COUNT(operations);
         operation++)
        for (const number_type *type = number_types; type < number_types + number_type_count; type++)
            if (takes(operation, type))
                compare_everywhere(operation, type, pairs++);
    if (pairs < FEWEST_PAIRS)
        FAIL("the host reduces %d pairs of an operation and a type, expected at least %d", pairs,
             FEWEST_PAIRS);
    return MPI_Finalize();
}
