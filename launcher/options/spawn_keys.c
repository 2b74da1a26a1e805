/* options/spawn_keys.c: turns info keys into the fields of a spec. */
#include "options/spawn_keys.h"

#include "boot/ticket.h"

#include <stdlib.h>
#include <string.h>

/* One a line. A name alone asks for the parent's value, which the children get anyway. */
static void add_variables(variables *self, const char *list)
{
    char *copy = format("%s", list);

    for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));)
        if (strchr(line, '='))
            strings_add(&self->settings, line + strspn(line, " \t"));
    free(copy);
}

static bool add_host_file(const job_spec *self, program *target, const char *name, start_failure *failure)
{
    char *path = path_under(self->directory, name);
    bool is_sound = host_list_read(&target->hosts, path, failure);
    free(path);
    return is_sound;
}

static bool ask_for_policy(placement_policy *policy, const char *value, policy_source source,
                           start_failure *failure)
{
    static const char *const keys[POLICY_TOPICS] = {[POLICY_MAP_BY] = "map_by",
                                                    [POLICY_RANK_BY] = "rank_by",
                                                    [POLICY_BIND_TO] = "bind_to",
                                                    [POLICY_PER_HOST] = "npernode"};

    if (is_one_of(source.name, "pernode"))
        return is_false(value) || policy_ask(policy, POLICY_PER_HOST, "1", source, failure);
    if (is_one_of(source.name, "ppr")) {
        char *whole = format("ppr:%s", value);
        bool is_sound = policy_ask(policy, POLICY_MAP_BY, whole, source, failure);
        free(whole);
        return is_sound;
    }
    for (int topic = 0; topic < POLICY_TOPICS; topic++)
        if (keys[topic] && is_one_of(source.name, keys[topic]))
            return policy_ask(policy, topic, value, source, failure);
    return true;
}

static bool is_unserved(const char *key, const char *value)
{
    if (is_one_of(key, "ompi_non_mpi ompi_preload_binary display_map"))
        return !is_false(value);
    if (is_one_of(key, "ompi_stdin_target"))
        return !is_one_of(value, "none");
    return is_one_of(key, "file mapper ompi_param ompi_prefix ompi_preload_files") ||
           starts_with(key, "PMIX_") || starts_with(key, "pmix.");
}

bool spawn_key_apply(job_spec *self, placement_policy *policy, const char *key, const char *value,
                     start_failure *failure)
{
    program *target = &self->programs[self->program_count - 1];

    if (!*value)
        return true;
    if (is_unserved(key, value))
        return refuse(failure, STATUS_USAGE, "Dunlin cannot obey the info key %s", key);
    if (is_one_of(key, "host hosts add-host"))
        return host_list_add(&target->hosts, value, failure);
    if (is_one_of(key, "hostfile machinefile add-hostfile"))
        return add_host_file(self, target, value, failure);
    if (is_one_of(key, "arch"))
        return check_architecture(value, failure);

    if (is_one_of(key, "wdir"))
        replace(&target->directory, value);
    else if (is_one_of(key, "path"))
        replace(&target->path, value);
    else if (is_one_of(key, "soft"))
        replace(&target->soft, value);
    else if (is_one_of(key, "env"))
        add_variables(&target->variables, value);
    else if (is_one_of(key, "mpi_initial_errhandler"))
        variables_set(&target->variables, DN_ERRHANDLER_VARIABLE, value);
    else if (is_one_of(key, "mpi_memory_alloc_kinds"))
        variables_set(&target->variables, DN_MEMORY_KINDS_VARIABLE, value);
    else
        return ask_for_policy(policy, value, (policy_source){key, self->program_count, false}, failure);
    return true;
}
