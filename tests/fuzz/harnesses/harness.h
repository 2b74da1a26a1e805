/* A harness gives bytes to one of Dunlin's parsers, and to the code behind it, within one process.
 *
 * With libFuzzer it is a fuzzer. Without, it is a test that runs its seeds, or the files that it is given.
 * Either way it can start no process, send no signal and open no connection, and its clock stands still. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} input;

/* ---- Each harness defines these. ---- */

void harness_start(void);

/* Whether the parser took all of it for sound. It leaves nothing behind for the next. */
bool harness_run(input bytes);

void harness_seeds(void);

/* ---- Reading an input. ---- */

/* What the input lacks is zero. */
void take_bytes(input *from, void *to, size_t size);
#define TAKE(from, variable) take_bytes((from), &(variable), sizeof(variable))

/* A step is a byte that says what to do, two that give a size, and that many. False at the end. */
bool take_step(input *from, uint8_t *action, input *bytes);

/* In memory of exactly its size, which the caller frees. */
char *as_text(input bytes);

/* ---- Making seeds: add to one, and then end it with what harness_run must say of it. ---- */

void seed_add(const void *bytes, size_t size);
void seed_step(uint8_t action, const void *bytes, size_t size);
void seed_end(const char *name, bool is_sound);

/* For string literals, which may hold zeroes. */
#define SEED_ADD(text) seed_add(text, sizeof(text) - 1)
#define SEED_STEP(action, text) seed_step(action, text, sizeof(text) - 1)
#define SEED(name, is_sound, text) (SEED_ADD(text), seed_end(name, is_sound))

/* Unlike assert, it holds in every build. */
#define REQUIRE(condition) ((condition) ? (void)0 : fail_requirement(__FILE__, __LINE__, #condition))
_Noreturn void fail_requirement(const char *file, int line, const char *condition);
