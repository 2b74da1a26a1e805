/* ranks: 1 2 5 */
/* machines: 2+1 */
/* Each name that this ABI has for half precision or bfloat16 serves in collectives, accumulates and
 * external32. Where more than two numbers meet they are small integers, so that their order does not matter.
 */
#include "check.h"
#include "float16.h"

enum { NUMBERS = 1 << 16, SHORT = 6 };

typedef struct {
    const char *name;
    MPI_Datatype type;
    format16 format;
    int parts;
} kind;

static int rank, ranks;
static uint16_t mine[NUMBERS], result[NUMBERS];

static uint16_t number_of(const kind *of, int owner, int i)
{
    static const int values[] = {1, -1, 2, 1, -2, -1, 1};
    return from_integer16(of->format, values[(i + owner * (i / 7 + 1)) % 7]);
}

static void combine(const kind *of, MPI_Op op, const uint16_t *in, uint16_t *inout)
{
    if (of->parts == 2 && op == MPI_PROD)
        multiply_complex16(in, inout);
    else
        for (int part = 0; part < of->parts; part++)
            inout[part] = reduce16(of->format, op, in[part], inout[part]);
}

/* `result` has `length` numbers, from `first` on, of what the first `owners` ranks give. The sign of a zero
 * in a complex product depends on the order. */
static void check_result(const char *call, const kind *of, MPI_Op op, int owners, int first, int length)
{
    for (int i = 0; i < length; i += of->parts) {
        uint16_t expected[2] = {number_of(of, 0, first + i), number_of(of, 0, first + i + 1)};
        for (int owner = 1; owner < owners; owner++)
            combine(of, op,
                    (uint16_t[]){number_of(of, owner, first + i), number_of(of, owner, first + i + 1)},
                    expected);
        for (int part = 0; part < of->parts; part++)
            if (result[i + part] != expected[part] && (result[i + part] | expected[part]) != SIGN16)
                FAIL("%s of %s gave %#x at %d, expected %#x", call, of->name, result[i + part], i + part,
                     expected[part]);
    }
    memset(result, 0xff, (size_t)length * sizeof *result);
}

static void reduce_together(const kind *of, MPI_Op op, int length)
{
    int count = length / of->parts, share = count / ranks;
    MPI_Allreduce(mine, result, count, of->type, op, MPI_COMM_WORLD);
    check_result("MPI_Allreduce", of, op, ranks, 0, length);

    MPI_Request request;
    MPI_Ireduce(mine, result, count, of->type, op, ranks - 1, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_result("MPI_Ireduce", of, op, ranks, 0, rank == ranks - 1 ? length : 0);

    MPI_Reduce_scatter_block(mine, result, share, of->type, op, MPI_COMM_WORLD);
    check_result("MPI_Reduce_scatter_block", of, op, ranks, rank * share * of->parts, share * of->parts);

    MPI_Scan(mine, result, count, of->type, op, MPI_COMM_WORLD);
    check_result("MPI_Scan", of, op, rank + 1, 0, length);

    MPI_Exscan(mine, result, count, of->type, op, MPI_COMM_WORLD);
    check_result("MPI_Exscan", of, op, rank, 0, rank > 0 ? length : 0);
}

/* The first item goes alone, and the others together. */
static void accumulate(const kind *of, MPI_Op op, MPI_Win window, uint16_t *memory)
{
    uint16_t fetched[2];
    int others = SHORT / of->parts - 1;
    memcpy(memory, mine, SHORT * sizeof *mine);
    MPI_Win_fence(0, window);
    if (rank > 0) {
        MPI_Fetch_and_op(mine, fetched, of->type, 0, 0, op, window);
        MPI_Accumulate(mine + of->parts, others, of->type, 0, of->parts, others, of->type, op, window);
    }
    MPI_Win_fence(0, window);
    memcpy(result, memory, SHORT * sizeof *result);
    check_result("an accumulate", of, op, ranks, 0, rank == 0 ? SHORT : 0);
}

static void reduce_every_number(const kind *of, MPI_Op op)
{
    static uint16_t every[NUMBERS], expected[NUMBERS];
    random_fill(&(random_state){(uint64_t)rank}, result, sizeof result);
    memcpy(expected, result, sizeof result);
    for (int i = 0; i < NUMBERS; i++)
        every[i] = (uint16_t)i;
    for (int i = 0; i < NUMBERS; i += of->parts)
        combine(of, op, &every[i], &expected[i]);
    MPI_Reduce_local(every, result, NUMBERS / of->parts, of->type, op);
    for (int i = 0; i < NUMBERS; i++)
        if (result[i] != expected[i])
            FAIL("MPI_Reduce_local of %s gave %#x for %#x, expected %#x", of->name, result[i], i,
                 expected[i]);
}

static void pack_big_endian(const kind *of)
{
    const uint16_t numbers[2] = {0x3c01, 0xc2f0};
    unsigned char packed[4];
    MPI_Aint written = 0, read = 0;
    MPI_Pack_external("external32", numbers, 2 / of->parts, of->type, packed, sizeof packed, &written);
    CHECK_EQUAL(written, 4);
    CHECK(memcmp(packed, "\x3c\x01\xc2\xf0", 4) == 0);
    MPI_Unpack_external("external32", packed, written, &read, result, 2 / of->parts, of->type);
    CHECK(memcmp(result, numbers, 4) == 0);
}

static void refuse_what_floats_refuse(const kind *of)
{
    CHECK_ERROR(MPI_Reduce_local(mine, result, 1, of->type, MPI_BOR), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(mine, result, 1, of->type, MPI_LAND), MPI_ERR_OP);
    if (of->parts == 2)
        CHECK_ERROR(MPI_Reduce_local(mine, result, 1, of->type, MPI_MAX), MPI_ERR_OP);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    const kind kinds[] = {
        {"MPI_REAL2", MPI_REAL2, HALF, 1},
        {"MPI_COMPLEX4", MPI_COMPLEX4, HALF, 2},
#ifdef MPIX_BFLOAT16
        {"MPIX_C_FLOAT16", MPIX_C_FLOAT16, HALF, 1},
        {"MPIX_BFLOAT16", MPIX_BFLOAT16, BFLOAT, 1},
#endif
#if defined MPIX_SHORT_FLOAT || !defined MPIX_BFLOAT16
        {"MPIX_SHORT_FLOAT", MPIX_SHORT_FLOAT, HALF, 1},
        {"MPIX_C_SHORT_FLOAT_COMPLEX", MPIX_C_SHORT_FLOAT_COMPLEX, HALF, 2},
        {"MPIX_CXX_SHORT_FLOAT_COMPLEX", MPIX_CXX_SHORT_FLOAT_COMPLEX, HALF, 2},
#endif
    };
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};

    uint16_t *memory;
    MPI_Win window;
    MPI_Win_allocate(SHORT * sizeof *memory, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    for (const kind *of = kinds; of < kinds + sizeof kinds / sizeof *kinds; of++) {
        for (int i = 0; i < NUMBERS; i++)
            mine[i] = number_of(of, rank, i);
        for (int op = 0; op < 4 / of->parts; op++) {
            reduce_every_number(of, ops[op]);
            reduce_together(of, ops[op], SHORT);
            accumulate(of, ops[op], window, memory);
        }
        reduce_together(of, MPI_SUM, NUMBERS / 2 - 2);
        pack_big_endian(of);
        refuse_what_floats_refuse(of);
    }
#ifdef MPIX_BFLOAT16
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Accumulate(mine, 1, MPIX_BFLOAT16, 0, 0, 1, MPIX_C_FLOAT16, MPI_SUM, window),
                MPI_ERR_TYPE);
#endif
    MPI_Win_free(&window);
    return MPI_Finalize();
}
