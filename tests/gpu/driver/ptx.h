/* The little of PTX that the engine's kernels use: one entry, 64-bit parameters, scalar registers, global
 * memory and branches. Anything else aborts, so that a kernel is never quietly left untested. */
#pragma once

#include "driver.h"

enum { MOST_REGISTERS = 128, MOST_INSTRUCTIONS = 256, MOST_OPERANDS = 4, LONGEST_NAME = 32 };

/* Constants and parameters have registers too. The parameters come next after these. */
enum { ALWAYS, THREAD_INDEX, BLOCK_INDEX, BLOCK_SIZE, FIRST_PARAMETER };

/* `class` is the letter of a type such as .s32, or 'p' for a predicate, which has one bit. */
typedef struct {
    char class;
    int bits;
} ptx_type;

typedef enum {
    MOVE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    MULTIPLY_ADD,
    DIVIDE,
    MINIMUM,
    MAXIMUM,
    AND,
    OR,
    EXCLUSIVE_OR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    COMPARE,
    SELECT,
    CONVERT,
    LOAD,
    STORE,
    BRANCH,
    RETURN
} opcode;

/* A comparison is the set of outcomes for which it holds. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

typedef struct {
    opcode opcode;
    ptx_type type, source_type; /* they differ only in a conversion */
    int outcomes;
    int guard;
    bool is_negated;
    /* The result comes first. A load or store has its address first, and then `values` registers. */
    int operands[MOST_OPERANDS], values;
    uint64_t result_mask;
    int64_t offset; /* from the address, or the instruction that a branch goes to */
} instruction;

typedef struct {
    char name[LONGEST_NAME];
    int parameter_count, register_count, length;
    uint64_t registers[MOST_REGISTERS]; /* as a thread finds them */
    instruction code[MOST_INSTRUCTIONS];
} program;

static inline uint64_t mask_of(int bits)
{
    return ~UINT64_C(0) >> (64 - bits);
}

void ptx_parse(const char *text, program *);
/* Runs all threads, one after another. Every access is checked for its bounds, context and alignment. */
void ptx_run(const program *, const context *, unsigned blocks, unsigned block_size,
             const uint64_t *arguments);
