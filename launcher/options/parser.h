/* options/parser.h: what the handlers of the command line's options share. Each exits on a mistake. */
#pragma once

#include "placement/policy.h"

typedef struct option_row option_row;

typedef struct {
    const option_row *const *tables; /* ended by NULL */
    job_spec *spec;
    program *program;   /* the one being read */
    char **rest;        /* the words not yet read */
    const char *option; /* as it was typed, or the variable that stands for it */
    bool is_default;    /* the command line has been read, and variables fill in what it has left open */
    strings options_seen, variables_seen;
    placement_policy policy;
    char *launcher_name; /* or NULL */
} parser;

/* A table of options ends with one that has no names. Those without help come after the others. */
struct option_row {
    const char *names;
    const char *value; /* NULL if it takes none */
    void (*apply)(parser *, char *value);
    const char *help;
};

/* Reads the next word as an option, with its value, and applies it. */
void read_option(parser *self);

char *next_word(parser *self);
int whole_number(const parser *self, const char *text, int least, int most);

/* Acts as if the option had been given, unless it has. A switch is given unless `value` is false. */
void apply_default(parser *self, const char *name, const char *value);
