#include "harness.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_INPUT = 1 << 16 };

void fail_requirement(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

/* ---- These take the C library's place. ---- */

int posix_spawn(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const words[], char *const environment[])
{
    (void)child, (void)file, (void)actions, (void)attributes, (void)words, (void)environment;
    return EPERM;
}

__attribute__((alias("posix_spawn"))) __typeof__(posix_spawn) posix_spawnp;

static int forbid(void)
{
    errno = EPERM;
    return -1;
}

int connect(int descriptor, __CONST_SOCKADDR_ARG address, socklen_t size)
{
    (void)descriptor, (void)address, (void)size;
    return forbid();
}

int kill(pid_t process, int signal)
{
    (void)process, (void)signal;
    return forbid();
}

/* Dunlin reads only the monotonic clock, and libFuzzer only the others. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    *time = (struct timespec){.tv_sec = 1};
    return clock == CLOCK_MONOTONIC ? 0 : (int)syscall(SYS_clock_gettime, clock, time);
}

/* ---- Inputs ---- */

static input take(input *from, size_t size)
{
    input taken = {from->data, size < from->size ? size : from->size};
    *from = (input){from->data + taken.size, from->size - taken.size};
    return taken;
}

void take_bytes(input *from, void *to, size_t size)
{
    input taken = take(from, size);
    memcpy(memset(to, 0, size), taken.data, taken.size);
}

bool take_step(input *from, uint8_t *action, input *bytes)
{
    uint16_t size;
    if (from->size == 0)
        return false;
    TAKE(from, *action);
    TAKE(from, size);
    *bytes = take(from, size);
    return true;
}

char *as_text(input bytes)
{
    return strndup((const char *)bytes.data, bytes.size);
}

/* ---- Seeds ---- */

static uint8_t seed[LONGEST_INPUT];
static size_t seed_size;
static void (*use_seed)(const char *name, bool is_sound);

void seed_add(const void *bytes, size_t size)
{
    REQUIRE(size <= sizeof seed - seed_size);
    memcpy(seed + seed_size, bytes, size);
    seed_size += size;
}

void seed_step(uint8_t action, const void *bytes, size_t size)
{
    seed_add(&action, sizeof action);
    seed_add(&(uint16_t){size}, sizeof(uint16_t));
    seed_add(bytes, size);
}

void seed_end(const char *name, bool is_sound)
{
    use_seed(name, is_sound);
    seed_size = 0;
}

#ifdef WITH_LIBFUZZER

static void write_seed(const char *name, bool is_sound)
{
    char *path;
    (void)is_sound;
    REQUIRE(asprintf(&path, "%s/%s", getenv("SEED_DIRECTORY"), name) > 0);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(seed, 1, seed_size, file) == seed_size && fclose(file) == 0);
    free(path);
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count, (void)words;
    harness_start();
    use_seed = write_seed;
    if (getenv("SEED_DIRECTORY"))
        harness_seeds();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_run((input){data, size});
    return 0;
}

#else

static int failures;

/* A sanitizer sees a read past the end of the copy. */
static bool run_start_of_seed(size_t size)
{
    uint8_t *copy = memcpy(malloc(size), seed, size);
    bool is_sound = harness_run((input){copy, size});
    free(copy);
    return is_sound;
}

/* It is also cut short at some places, whatever that makes of it. */
static void check_seed(const char *name, bool is_sound)
{
    static const char *const verdicts[] = {"refused", "accepted"};
    enum { CUTS = 32 };
    if (run_start_of_seed(seed_size) != is_sound) {
        fprintf(stderr, "seed \"%s\" was %s, expected %s\n", name, verdicts[!is_sound], verdicts[is_sound]);
        failures++;
    }
    for (size_t size = 1; size < seed_size; size += 1 + seed_size / CUTS)
        run_start_of_seed(size);
}

int main(int count, char **words)
{
    harness_start();
    use_seed = check_seed;
    if (count == 1)
        harness_seeds();
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(words[i], "r");
        REQUIRE(file);
        run_start_of_seed(fread(seed, 1, sizeof seed, file));
        fclose(file);
    }
    return failures > 0;
}

#endif
