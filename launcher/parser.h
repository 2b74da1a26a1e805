/* parser.h: what the handlers of the command line's options share. Each exits on a mistake. */
#pragma once

#include "plan.h"

typedef struct {
    plan *plan;
    program *program;   /* the one being read */
    char **rest;        /* the words not yet read */
    const char *option; /* as it was typed */
    level per_level;    /* of which each part gets -ppn ranks; LEVELS for the host */
    const char *path;   /* of the file from which read_lines has given a line, */
    int line;           /* and that line's number */
} parser;

/* A table of options ends with one that has no names. Those without help come after the others. */
typedef struct {
    const char *names;
    const char *value; /* NULL if it takes none */
    void (*apply)(parser *, char *value);
    const char *help;
} option;

/* Those that say where ranks run: on which hosts, and on which processors. */
extern const option layout_options[];
void set_remote_shell(parser *self, char *value);

char *next_word(parser *self);
int whole_number(const parser *self, const char *text, int least, int most);
bool is_one_of(const char *text, const char *list);

/* Calls `use` with the words of each line that has any. '#' starts a comment. */
void read_lines(parser *self, const char *path, void (*use)(parser *, char **));
