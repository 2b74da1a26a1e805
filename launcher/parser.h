/* parser.h: what the handlers of the command line's options share. Each exits on a mistake. */
#pragma once

#include "layout.h"

typedef struct {
    plan *plan;
    program *program;   /* the one being read */
    char **rest;        /* the words not yet read */
    const char *option; /* as it was typed, or the variable that stands for it */
    bool is_default;    /* the command line has been read, and variables fill in what it has left open */
    strings options_seen, variables_seen;
    layout_request layout;
    char *launcher; /* or NULL */
} parser;

/* A table of options ends with one that has no names. Those without help come after the others. */
typedef struct {
    const char *names;
    const char *value; /* NULL if it takes none */
    void (*apply)(parser *, char *value);
    const char *help;
} option;

/* Those that set the ranks' variables, or keep them from inheriting. */
extern const option variable_options[];

/* Those that say where ranks run: on which hosts, and on which processors. */
extern const option layout_options[];

char *next_word(parser *self);
int whole_number(const parser *self, const char *text, int least, int most);

/* Acts as if the option had been given, unless it has. A switch is given unless `value` is false. */
void apply_default(parser *self, const char *name, const char *value);

/* Obeys or refuses the variables of other launchers, of which the first call's and a list's last win. */
void apply_parameters(parser *self, const strings *settings);
