/* ranks: 1 */
/* fabric: none */
/* profile: none */
/* Every table of 16-bit floating-point kernels that this processor can run gives the exact reference's bits:
 * for all 65,536 numbers on either side of some partners, and for any length and alignment. With the argument
 * "all", every number is a partner, which takes minutes. */
#include "check.h"
#include "float16.h"
#include "op/kernels.h"

enum { NUMBERS = 1 << 16, RANDOM_PARTNERS = 24, LONGEST = 640, GUARD = 64 };

static random_state generator = {1};

typedef struct {
    const char *name;
    const dn_float16_table *kernels;
} table;

static table tables[3] = {{"portable", &dn_float16_portable}};
static int table_count = 1;

typedef struct {
    const char *name;
    format16 format;
    MPI_Op op;
    dn_op_code code;
    int parts;
} operation;

static dn_kernel *kernel_of(const table *set, const operation *op)
{
    const dn_float16_table *kernels = set->kernels;
    return op->parts == 2 ? kernels->complex_half_product
                          : (op->format == HALF ? kernels->half : kernels->bfloat)[op->code];
}

static void expect(const operation *op, uint16_t *out, const uint16_t *left, const uint16_t *right, int count)
{
    memcpy(out, right, (size_t)count * sizeof *out);
    for (int i = 0; i < count; i += op->parts)
        if (op->parts == 2)
            multiply_complex16(&left[i], &out[i]);
        else
            out[i] = reduce16(op->format, op->op, left[i], right[i]);
}

static void check_all(const operation *op, const uint16_t *left, const uint16_t *right)
{
    static uint16_t expected[NUMBERS], actual[NUMBERS];
    expect(op, expected, left, right, NUMBERS);
    for (const table *set = tables; set < tables + table_count; set++) {
        kernel_of(set, op)(actual, left, right, sizeof actual);
        for (int i = 0; i < NUMBERS; i++)
            if (actual[i] != expected[i])
                FAIL("the %s %s of %#x and %#x is %#x, expected %#x", set->name, op->name, left[i], right[i],
                     actual[i], expected[i]);
    }
}

/* An odd factor shuffles the numbers, so that the parts of a complex one are unlike. */
static void check_partner(const operation *op, int partner, bool on_both_sides)
{
    static uint16_t every[NUMBERS], partners[NUMBERS];
    for (int i = 0; i < NUMBERS; i++) {
        every[i] = (uint16_t)(i * 40503 + partner);
        partners[i] = (uint16_t)(op->parts == 2 && i % 2 ? partner + i : partner);
    }
    check_all(op, every, partners);
    if (on_both_sides)
        check_all(op, partners, every);
}

static void check_some_partners(const operation *op)
{
    int normal = 1 << op->format, infinity = infinity16(op->format), one = from_integer16(op->format, 1);
    const int edges[] = {0,   1,        normal - 1,       normal,       one - normal, one - 1, one + 1,
                         one, infinity, one + normal / 2, infinity - 1, infinity + 1, 0x7fff};
    for (size_t i = 0; i < dn_length_of(edges); i++) {
        check_partner(op, edges[i], true);
        check_partner(op, edges[i] | SIGN16, true);
    }
    for (int i = 0; i < RANDOM_PARTNERS; i++)
        check_partner(op, random_between(&generator, 0, NUMBERS - 1), true);
}

/* The result replaces either operand, at any address, and nothing beside it changes. */
static void check_length(const table *set, const operation *op, int count, bool replaces_left)
{
    uint16_t left[LONGEST], right[LONGEST], result[LONGEST];
    unsigned char other[sizeof left + GUARD], actual[sizeof other + GUARD], expected[sizeof actual];
    size_t bytes = (size_t)count * sizeof *left;
    random_fill(&generator, left, sizeof left);
    random_fill(&generator, right, sizeof right);
    random_fill(&generator, actual, sizeof actual);
    expect(op, result, left, right, count);

    int from = random_between(&generator, 0, GUARD), to = random_between(&generator, 0, GUARD);
    memcpy(memcpy(expected, actual, sizeof actual) + to, result, bytes);
    void *out = memcpy(actual + to, replaces_left ? left : right, bytes);
    void *in = memcpy(other + from, replaces_left ? right : left, bytes);
    kernel_of(set, op)(out, replaces_left ? out : in, replaces_left ? in : out, bytes);
    if (memcmp(actual, expected, sizeof actual) != 0)
        FAIL("the %s %s is wrong for %d numbers", set->name, op->name, count);
}

static void find_tables(void)
{
#ifdef __x86_64__
    const dn_float16_table *best = dn_float16_kernels();
    if (best != &dn_float16_portable)
        tables[table_count++] = (table){"AVX2", &dn_float16_avx2};
    if (best == &dn_float16_avx512)
        tables[table_count++] = (table){"AVX-512", best};
#endif
}

int main(int argc, char **argv)
{
    static const operation operations[] = {
        {"half sum", HALF, MPI_SUM, DN_OP_SUM, 1},
        {"half product", HALF, MPI_PROD, DN_OP_PROD, 1},
        {"half minimum", HALF, MPI_MIN, DN_OP_MIN, 1},
        {"half maximum", HALF, MPI_MAX, DN_OP_MAX, 1},
        {"bfloat16 sum", BFLOAT, MPI_SUM, DN_OP_SUM, 1},
        {"bfloat16 product", BFLOAT, MPI_PROD, DN_OP_PROD, 1},
        {"bfloat16 minimum", BFLOAT, MPI_MIN, DN_OP_MIN, 1},
        {"bfloat16 maximum", BFLOAT, MPI_MAX, DN_OP_MAX, 1},
        {"complex product", HALF, MPI_PROD, DN_OP_PROD, 2},
    };
    MPI_Init(&argc, &argv);
    find_tables();
    bool all = argc > 1 && strcmp(argv[1], "all") == 0;
    for (const operation *op = operations; op < operations + dn_length_of(operations); op++) {
        check_some_partners(op);
        for (int partner = 0; all && op->parts == 1 && partner < NUMBERS; partner++)
            check_partner(op, partner, false);
        for (const table *set = tables; set < tables + table_count; set++)
            for (int count = 0; count <= LONGEST; count += op->parts) {
                check_length(set, op, count, true);
                check_length(set, op, count, false);
            }
    }
    return MPI_Finalize();
}
