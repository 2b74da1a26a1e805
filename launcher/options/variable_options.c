/* options/variable_options.c: the options that choose the ranks' environment. */
#include "options/variable_options.h"

#include "boot/ticket.h"

#include <stdlib.h>
#include <string.h>

/* MPICH's options hold for one program, or for all when they start with g. Open MPI's -x holds for all when
 * it comes before the first program. */
static variables *scope(parser *self)
{
    char initial = self->option[strspn(self->option, "-")];
    bool all = initial == 'g' || (initial == 'x' && self->spec->program_count == 0);
    return all ? &self->spec->variables : &self->program->variables;
}

static void export_variable(parser *self, char *value)
{
    variables_export(scope(self), value);
}

static void set_initial_errhandler(parser *self, char *value)
{
    if (strcasecmp(value, "mpi_errors_are_fatal") != 0 && strcasecmp(value, "mpi_errors_abort") != 0 &&
        strcasecmp(value, "mpi_errors_return") != 0)
        quit(STATUS_USAGE, "%s is no predefined error handler; try mpi_errors_return", value);
    variables_set(scope(self), DN_ERRHANDLER_VARIABLE, value);
}

static void request_memory_kinds(parser *self, char *value)
{
    variables_set(scope(self), DN_MEMORY_KINDS_VARIABLE, value);
}

static void set_variable(parser *self, char *value)
{
    if (strchr(value, '='))
        export_variable(self, value);
    else
        variables_set(scope(self), value, next_word(self));
}

static void export_only(parser *self, char *value)
{
    scope(self)->inheritance = INHERIT_NOTHING;
    for (char *name; (name = strsep(&value, ","));)
        export_variable(self, name);
}

static void export_all(parser *self, char *value)
{
    (void)value;
    scope(self)->inheritance = INHERIT_ALL;
}

static void set_parameter(parser *self, char *name)
{
    const char *project = strstr(self->option, "prte")   ? "PRTE"
                          : strstr(self->option, "pmix") ? "PMIX"
                                                         : "OMPI";
    char *variable = format("%s_MCA_%s", project, name);

    variables_set(&self->spec->variables, variable, next_word(self));
    free(variable);
}

static void set_interface(parser *self, char *value)
{
    variables_set(&self->spec->variables, "FI_TCP_IFACE", value);
    variables_set(&self->spec->variables, "FI_VERBS_IFACE", value);
}

static void search_first(parser *self, const char *variable, const char *prefix, const char *directory)
{
    const char *rest = getenv(variable);
    char *whole = format("%s/%s%s%s", prefix, directory, rest && *rest ? ":" : "", rest ? rest : "");
    variables_set(&self->spec->variables, variable, whole);
    free(whole);
}

static void set_prefix(parser *self, char *value)
{
    search_first(self, "PATH", value, "bin");
    search_first(self, "LD_LIBRARY_PATH", value, "lib");
}

const option_row variable_options[] = {
    {"env genv", "NAME VALUE", set_variable, "set a variable for this program; with g, for all"},
    {"x", "NAME[=VALUE]", export_variable, "set a variable; for all, if before the first program"},
    {"initial-errhandler", "NAME", set_initial_errhandler, "start with this predefined error handler"},
    {"memory-alloc-kinds", "KIND,...", request_memory_kinds, "ask for kinds of memory, such as cuda:device"},
    {"envlist genvlist", "NAME,...", export_only, "pass on only these variables"},
    {"envnone genvnone", NULL, export_only, "pass on no variables"},
    {"envall genvall", NULL, export_all, "pass on all variables, as is the default"},
    {"prefix", "DIRECTORY", set_prefix, "put its bin and lib first in PATH and LD_LIBRARY_PATH"},
    {"iface", "NAME", set_interface, "use only this network interface"},
    {"mca gmca omca prtemca pmixmca", "NAME VALUE", set_parameter,
     "set a parameter of Open MPI; those for its launcher are obeyed or refused"},
    {0},
};
