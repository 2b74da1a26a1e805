/* parser.c: reads the values of options, and the files that they name. */
#include "parser.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *next_word(parser *self)
{
    if (!*self->rest)
        quit(STATUS_USAGE, "%s needs a value", self->option);
    return *self->rest++;
}

int whole_number(const parser *self, const char *text, int least, int most)
{
    int number;
    if (!read_number(text, least, most, &number))
        quit(STATUS_USAGE, "%s needs a number from %d to %d, not \"%s\"", self->option, least, most, text);
    return number;
}

bool is_one_of(const char *text, const char *list)
{
    return is_among(text, strlen(text), list);
}

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    ssize_t length = file ? getdelim(&text, &(size_t){0}, '\0', file) : 0;

    if (!file || ferror(file))
        quit(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (length <= 0)
        replace(&text, "");
    else if (text[length - 1] == '\0')
        quit(STATUS_USAGE, "%s has zero bytes, as UTF-16 does: save it as UTF-8", path);
    return text;
}

/* A line ends in LF, CR or both. `*rest` is NULL after the last. */
static char *take_line(char **rest)
{
    bool has_both = strncmp(*rest + strcspn(*rest, "\r\n"), "\r\n", 2) == 0;
    char *line = strsep(rest, "\r\n");
    if (has_both)
        ++*rest;
    return line;
}

void read_lines(parser *self, const char *path, void (*use)(parser *, char **))
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *text = read_text(path), *rest = text;

    for (int number = 1; rest; number++) {
        char *line = take_line(&rest);
        char *start = line + (strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0), *comment = start;
        while ((comment = strchr(comment, '#')) && comment > start && !isspace((unsigned char)comment[-1]))
            comment++;
        if (comment)
            *comment = '\0';
        strings words = {0};
        strings_split(&words, start);
        self->path = path;
        self->line = number;
        if (words.count > 0)
            use(self, words.items);
        strings_free(&words);
    }
    free(text);
}
