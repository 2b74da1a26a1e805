/* ranks/command.h: turns a program of a spec into what execve needs. */
#pragma once

#include "placement/job_spec.h"

/* The variables that differ between ranks. They come first in a command's environment. */
enum { OWN_RANK, OWN_LOCAL_RANK, OWN_TICKET, OWN_SIZE, OWN_LOCAL_SIZE, OWN_SOCKET, OWN_VARIABLES };

enum { REDIRECT_VARIABLES = 3 }; /* the most that redirect.c adds to an environment */

typedef struct {
    char *file;      /* an absolute name */
    char *directory; /* an absolute name, or NULL to stay */
    char **words;    /* the spec's, or `made_words` */
    char **environment;
    char *made[3]; /* the entries of `environment` and `words` that are the command's own to free */
    char **made_words;
    char *redirection[REDIRECT_VARIABLES]; /* the same, for those that redirect.c makes */
} command;

/* False if the directory or the program is not there. Free the command in either case. */
bool command_prepare(command *self, const job_spec *spec, const program *program, start_failure *failure);
void command_free(command *self);

/* The entry of its environment that sets the same variable as `setting`, or else the NULL at the end. */
char **entry_for(const command *self, const char *setting);

/* The folder that holds the bin and lib of this launcher, or NULL. The caller frees it. */
char *installation_prefix(void);
