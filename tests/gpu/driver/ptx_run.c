/* Interprets a kernel. A register holds its bits at the low end of a word, with zeros above. */
#include "ptx.h"

#include <math.h>
#include <string.h>

/* The bytes round an instruction's last access that are known to be in bounds. */
typedef struct {
    uintptr_t start, end;
    char *bytes;
} window;

typedef struct {
    const context *context;
    uint64_t registers[MOST_REGISTERS];
    window windows[MOST_INSTRUCTIONS];
} machine;

/* ---- Numbers ---- */

typedef union {
    uint64_t word;
    double as_double;
    uint32_t half_word;
    float as_float;
} number;

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_ONE = 0x400, HALF_LEAST_EXPONENT = -24 };

static int64_t signed_value(uint64_t word, int bits)
{
    return (int64_t)(word << (64 - bits)) >> (64 - bits);
}

static double real_value(uint64_t word, int bits)
{
    if (bits > 16)
        return bits == 64 ? (number){word}.as_double : (number){.half_word = (uint32_t)word}.as_float;
    int exponent = (int)(word & HALF_INFINITY) / HALF_ONE, fraction = (int)(word % HALF_ONE);
    double size = (word & HALF_INFINITY) == HALF_INFINITY ? (fraction ? NAN : INFINITY)
                  : exponent == 0                         ? ldexp(fraction, HALF_LEAST_EXPONENT)
                                  : ldexp(HALF_ONE + fraction, HALF_LEAST_EXPONENT + exponent - 1);
    return word & HALF_SIGN ? -size : size;
}

/* Rounds to the nearest. As on a GPU, every NaN of fewer than 64 bits has all but its sign set. */
static uint64_t real_word(double value, int bits)
{
    if (bits == 64)
        return (number){.as_double = value}.word;
    if (isnan(value))
        return mask_of(bits - 1);
    if (bits == 32)
        return (number){.as_float = (float)value}.half_word;
    double size = fmin(fabs(value), 65536);
    int steps = size < ldexp(HALF_ONE, HALF_LEAST_EXPONENT) ? 0 : ilogb(size) - 10 - HALF_LEAST_EXPONENT;
    uint64_t word =
        (uint64_t)steps * HALF_ONE + (uint64_t)nearbyint(ldexp(size, -HALF_LEAST_EXPONENT - steps));
    return signbit(value) ? HALF_SIGN | word : word;
}

static inline int compare(ptx_type type, uint64_t a, uint64_t b)
{
    if (type.class == 'f') {
        double x = real_value(a, type.bits), y = real_value(b, type.bits);
        return x < y ? LESS : x == y ? EQUAL : x > y ? GREATER : UNORDERED;
    }
    bool is_less = type.class == 's' ? signed_value(a, type.bits) < signed_value(b, type.bits) : a < b;
    return is_less ? LESS : a == b ? EQUAL : GREATER;
}

/* A double is wide enough that rounding a sum or product of floats twice does no harm. */
static uint64_t combine_reals(const instruction *it, uint64_t a, uint64_t b)
{
    double x = real_value(a, it->type.bits), y = real_value(b, it->type.bits);
    return real_word(it->opcode == ADD ? x + y : x * y, it->type.bits);
}

static inline uint64_t evaluate(const instruction *it, uint64_t a, uint64_t b, uint64_t c)
{
    switch (it->opcode) {
    case ADD:
        return it->type.class == 'f' ? combine_reals(it, a, b) : a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return it->type.class == 'f' ? combine_reals(it, a, b) : a * b;
    case MULTIPLY_ADD:
        return a * b + c;
    case DIVIDE:
        if (b == 0)
            die("a kernel divides by zero");
        return a / b;
    case MINIMUM:
        return compare(it->type, a, b) == LESS ? a : b;
    case MAXIMUM:
        return compare(it->type, a, b) == GREATER ? a : b;
    case AND:
        return a & b;
    case OR:
        return a | b;
    case EXCLUSIVE_OR:
        return a ^ b;
    case SHIFT_LEFT:
        return b < 64 ? a << b : 0;
    case SHIFT_RIGHT:
        return b < 64 ? a >> b : 0;
    case COMPARE:
        return (compare(it->type, a, b) & it->outcomes) != 0;
    case SELECT:
        return c ? a : b;
    case CONVERT:
        return it->type.class == 'f' ? real_word(real_value(a, it->source_type.bits), it->type.bits)
                                     : a & mask_of(it->source_type.bits);
    default:
        return a;
    }
}

/* ---- Memory ---- */

static window open_window(const context *running, uintptr_t address, size_t size, const char *access)
{
    const region *it = region_holding(address, size, access);
    if (!it)
        die("%s %zu bytes at %p, in pageable host memory", access, size, (void *)address);
    if (it->context && it->context != running && it->kind != MANAGED && !it->is_portable)
        die("%s %zu bytes at %p, which belong to another context", access, size, (void *)address);
    uintptr_t start = it->granules ? address / GRANULE * GRANULE : it->start;
    return (window){start, start + (it->granules ? GRANULE : it->size), it->bytes + (start - it->start)};
}

static inline void access_memory(machine *self, const instruction *it, window *known)
{
    const char *access = it->opcode == LOAD ? "a kernel reads" : "a kernel writes";
    uintptr_t address = self->registers[it->operands[0]] + (uint64_t)it->offset;
    size_t width = (size_t)it->type.bits / 8, size = width * (size_t)it->values;
    if (address & (size - 1))
        die("%s %zu bytes at %p, which is misaligned", access, size, (void *)address);
    if (address < known->start || address + size > known->end)
        *known = open_window(self->context, address, size, access);

    char *bytes = known->bytes + (address - known->start);
    for (int i = 1; i <= it->values; i++, bytes += width) {
        uint64_t *value = &self->registers[it->operands[i]];
#define ACCESS_AS(word)                    \
    case sizeof(word):                     \
        if (it->opcode == LOAD)            \
            *value = *(word *)bytes;       \
        else                               \
            *(word *)bytes = (word)*value; \
        break
        switch (width) {
            ACCESS_AS(uint8_t);
            ACCESS_AS(uint16_t);
            ACCESS_AS(uint32_t);
            ACCESS_AS(uint64_t);
        }
        if (it->opcode == LOAD && it->type.class == 's')
            *value = (uint64_t)signed_value(*value, it->type.bits) & it->result_mask;
    }
}

/* ---- Threads ---- */

static void run_thread(machine *self, const instruction *code)
{
    uint64_t *registers = self->registers;
    for (const instruction *next = code;;) {
        const instruction *it = next++;
        const int *operands = it->operands;
        if (registers[it->guard] == it->is_negated)
            continue;
        if (it->opcode < LOAD)
            registers[operands[0]] =
                evaluate(it, registers[operands[1]], registers[operands[2]], registers[operands[3]]) &
                it->result_mask;
        else if (it->opcode == BRANCH)
            next = code + it->offset;
        else if (it->opcode == RETURN)
            return;
        else
            access_memory(self, it, &self->windows[it - code]);
    }
}

/* Blocks run last to first, since a GPU promises no order. */
void ptx_run(const program *kernel, const context *running, unsigned blocks, unsigned block_size,
             const uint64_t *arguments)
{
    machine self = {running};
    memcpy(self.registers, kernel->registers, sizeof self.registers);
    memcpy(self.registers + FIRST_PARAMETER, arguments, (size_t)kernel->parameter_count * sizeof *arguments);
    self.registers[BLOCK_SIZE] = block_size;
    for (unsigned block = blocks; block-- > 0;)
        for (unsigned thread = 0; thread < block_size; thread++) {
            self.registers[BLOCK_INDEX] = block;
            self.registers[THREAD_INDEX] = thread;
            run_thread(&self, kernel->code);
        }
}
