/* support/text.h: strings, lists of them, and the words and numbers in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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

/* Such as "0,2-5", for ascending numbers. The caller frees it. */
char *describe_numbers(const int numbers[], int count);

/* The absolute name of this program. The caller frees it. */
char *own_path(void);

/* As sprintf. The caller frees the text. */
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);
