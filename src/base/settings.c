/* base/settings.c: the settings, and reading them from the environment. */
#include "base/settings.h"

#include <limits.h>
#include <stdlib.h>

#include "base/error.h"

dn_setting_facts dn_settings[DN_SETTING_COUNT] = {
    [DN_SETTING_UNEXPECTED_MIB] = {"DUNLIN_UNEXPECTED_MIB",
                                   "MiB that a rank keeps for messages that await a receive; past that, "
                                   "senders wait",
                                   1, 1 << 20, 256},
    [DN_SETTING_CONNECT_SECONDS] = {"DUNLIN_CONNECT_SECONDS",
                                    "How long MPI_Comm_connect waits for the server to accept; 0 is for ever",
                                    0, INT_MAX, 120},
    [DN_SETTING_DETECT_DEADLOCK] =
        {"DUNLIN_DETECT_DEADLOCK",
         "Unless it is 0, a deadlock ends the job, and ranks that disagree on a collective get an error", 0,
         INT_MAX, 1},
    [DN_SETTING_LINK_SECONDS] = {"DUNLIN_LINK_SECONDS", "How soon a dead host or a cut link ends the job", 1,
                                 INT_MAX, 30},
    [DN_SETTING_SUSPECT_SECONDS] =
        {"DUNLIN_SUSPECT_SECONDS",
         "How long all ranks wait before a deadlock that cannot be proved is reported; 0 is never", 0,
         INT_MAX, 10},
    [DN_SETTING_NETWORK_PORTS] =
        {"DUNLIN_NETWORK_PORTS",
         "Unless it is 0, other machines can connect to the ports of a job on one machine", 0, INT_MAX, 0},
    [DN_SETTING_CHECK] =
        {"DUNLIN_CHECK",
         "Unless it is 0 at start-up, the program is checked as by mpiexec --check; ranks must agree", 0,
         INT_MAX, 0},
    [DN_SETTING_GPU_WAIT] =
        {"DUNLIN_GPU_WAIT_FOR_DEFAULT_STREAM",
         "Unless it is 0, a call with a buffer on a GPU first waits for the default stream", 0, INT_MAX, 1},
    [DN_SETTING_GPU_IPC] = {"DUNLIN_GPU_IPC",
                            "Unless it is 0, other ranks of the machine may map this one's GPU memory", 0,
                            INT_MAX, 1},
};

const char *const dn_text_settings[] = {"DUNLIN_TRANSPORT", "DUNLIN_NAMES", "DUNLIN_INITIAL_ERRHANDLER",
                                        "DUNLIN_MEMORY_ALLOC_KINDS", "DUNLIN_PROFILE", "DUNLIN_TRACE",
                                        /* Of the commands. */
                                        "DUNLIN_GRACE_SECONDS", "DUNLIN_REMOTE_SHELL", "DUNLIN_REDIRECT",
                                        "DUNLIN_CC", "DUNLIN_CXX", "DUNLIN_FC", NULL};

const char *const dn_reserved_variables[] = {
    /* From mpiexec to its ranks. */
    "DUNLIN_TICKET", "DUNLIN_PARENT", "DUNLIN_WARNED",
    /* From mpiexec to its agents. */
    "DUNLIN_CALL_SECRET",
    /* For tests. */
    "DUNLIN_TEST_TOPOLOGY",
    /* What a site's module files commonly set for any package. */
    "DUNLIN_ROOT", "DUNLIN_HOME", "DUNLIN_DIR", "DUNLIN_VERSION", NULL};

int dn_settings_load(void)
{
    static atomic_bool loaded;
    for (dn_setting_facts *setting = dn_settings; !loaded && setting < dn_settings + DN_SETTING_COUNT;
         setting++) {
        const char *text = getenv(setting->name);
        if (!text || !*text)
            continue;
        char *end;
        long value = strtol(text, &end, 10);
        if (*end || value < setting->least || value > setting->most)
            return dn_error(MPI_ERR_ARG, "%s is \"%s\", but must be a whole number from %d to %d",
                            setting->name, text, setting->least, setting->most);
        setting->value = (int)value;
    }
    loaded = true;
    return MPI_SUCCESS;
}
