/* support/lines.c: splits a file into lines and words. */
#include "support/lines.h"

#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The caller frees the text in either case. */
static bool read_text(const char *path, char **text, start_failure *failure)
{
    FILE *file = fopen(path, "re");
    ssize_t length = file ? getdelim(text, &(size_t){0}, '\0', file) : 0;
    bool is_read =
        (file && !ferror(file)) || refuse(failure, STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));

    if (file)
        fclose(file);
    if (length <= 0)
        replace(text, "");
    else if ((*text)[length - 1] == '\0')
        return refuse(failure, STATUS_USAGE, "%s has zero bytes, as UTF-16 does: save it as UTF-8", path);
    return is_read;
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

static strings words_of(char *line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *start = line + (strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0), *comment = start;
    strings words = {0};

    while ((comment = strchr(comment, '#')) && comment > start && !isspace((unsigned char)comment[-1]))
        comment++;
    if (comment)
        *comment = '\0';
    strings_split(&words, start);
    return words;
}

bool read_lines(const char *path, line_reader *use, void *subject, start_failure *failure)
{
    char *text = NULL;
    bool is_sound = read_text(path, &text, failure);
    char *rest = text;

    for (int number = 1; is_sound && rest; number++) {
        strings words = words_of(take_line(&rest));
        if (words.count > 0 && !use(subject, words.items, failure))
            is_sound = refuse(failure, failure->status, "%s, line %d: %s", path, number, failure->reason);
        strings_free(&words);
    }
    free(text);
    return is_sound;
}
