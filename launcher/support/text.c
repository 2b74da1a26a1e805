/* support/text.c: strings, lists of them, and the words and numbers in them. */
#include "support/text.h"

#include "support/allocate.h"
#include "support/quit.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *format(const char *pattern, ...)
{
    char *text;
    va_list values;
    va_start(values, pattern);
    int length = vasprintf(&text, pattern, values);
    va_end(values);
    return needed(length < 0 ? NULL : text);
}

void strings_add(strings *list, const char *text)
{
    list->items = resize(list->items, list->count + 2, sizeof *list->items);
    list->items[list->count++] = format("%s", text);
    list->items[list->count] = NULL;
}

bool strings_have(const strings *list, const char *text)
{
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

void strings_free(strings *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (strings){0};
}

void strings_split(strings *list, const char *text)
{
    char *copy = format("%s", text);
    for (char *rest = copy, *word; (word = strsep(&rest, " \t\r\n"));)
        if (*word)
            strings_add(list, word);
    free(copy);
}

void replace(char **place, const char *text)
{
    free(*place);
    *place = format("%s", text);
}

bool is_among(const char *text, size_t length, const char *list)
{
    for (; *list; list += strspn(list, " ")) {
        size_t word = strcspn(list, " ");
        if (word == length && strncmp(list, text, length) == 0)
            return true;
        list += word;
    }
    return false;
}

bool is_one_of(const char *text, const char *list)
{
    return is_among(text, strlen(text), list);
}

bool starts_with(const char *text, const char *start)
{
    return *text == *start && strncmp(text, start, strlen(start)) == 0;
}

bool is_false(const char *text)
{
    static const char *const spellings[] = {"0", "f", "false", "n", "no", "off", "disable", "disabled"};

    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (strcasecmp(text, spellings[i]) == 0)
            return true;
    return false;
}

char *path_under(const char *directory, const char *name)
{
    return name[0] == '/' || !directory ? format("%s", name) : format("%s/%s", directory, name);
}

bool read_number(const char *text, int least, int most, int *number)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        return false;
    *number = value;
    return true;
}

char *describe_numbers(const int numbers[], int count)
{
    char *text = allocate(count + 1, sizeof ",2147483647"), *end = text;

    for (int first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && numbers[last + 1] == numbers[last] + 1)
            last++;
        end += sprintf(end, "%s%d", first > 0 ? "," : "", numbers[first]);
        if (last > first)
            end += sprintf(end, "-%d", numbers[last]);
    }
    return text;
}

char *own_path(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path)
        quit(STATUS_FAILED, "cannot find its own file through /proc/self/exe: %s", strerror(errno));
    return path;
}
