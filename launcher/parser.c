/* parser.c: reads the values of options. */
#include "parser.h"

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
