/* support.h: memory, strings and messages for mpiexec.
 *
 * Running out of memory ends the launcher, and with it the ranks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The exit statuses that are mpiexec's own; they follow those of the shell and of timeout. */
enum {
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_TIMED_OUT = 124,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL = 128
};

/* A list of strings that it owns. Unless it is empty, a NULL follows the last. */
typedef struct {
    char **items;
    int count;
} strings;

void strings_add(strings *list, const char *text);
void strings_split(strings *list, const char *text); /* adds its words */
bool strings_have(const strings *list, const char *text);
void strings_free(strings *list);

/* Frees the string at `place`, and puts a copy of `text` there. */
void replace(char **place, const char *text);

/* Whether the first `length` characters of `text` are one of the words in `list`. */
bool is_among(const char *text, size_t length, const char *list);
bool is_one_of(const char *text, const char *list);
bool starts_with(const char *text, const char *start);

/* Whether a switch is off, in any of the spellings that other launchers take. */
bool is_false(const char *text);

/* A file's name as seen from a directory, which may be NULL. The caller frees it. */
char *path_under(const char *directory, const char *name);

/* False unless all of `text` is a number in range. */
bool read_number(const char *text, int least, int most, int *number);

/* Such as "0,2-5", for ascending numbers. The caller frees it, and the absolute name of this program. */
char *describe_numbers(const int numbers[], int count);
char *own_path(void);

typedef struct {
    int status;
    char reason[1024];
} start_failure;

/* Fills in `failure`, and returns false. An argument may be its reason, to add to that. */
__attribute__((format(printf, 3, 4))) bool refuse(start_failure *failure, int status, const char *pattern,
                                                  ...);

void *needed(void *memory);                /* gives it back unless it is NULL */
void *allocate(size_t count, size_t size); /* zeroed */
void *resize(void *memory, size_t count, size_t size);
void *grow(void *array, size_t count, size_t size); /* for one more, in an array that only this sizes */
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);

/* Prints "mpiexec: " and the message, and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void quit(int status, const char *pattern, ...);
