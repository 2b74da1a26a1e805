/* handlers/from_mpiexec.c: in an agent, carries out the frames of the mpiexec that runs the job. */
#include "handlers/from_mpiexec.h"

#include "jobs/pmi_socket.h"
#include "jobs/process_group.h"
#include "jobs/teardown.h"
#include "options/spec_text.h"
#include "output/input.h"
#include "output/sink.h"
#include "ranks/start.h"
#include "ranks/survey.h"
#include "support/quit.h"
#include "support/text.h"
#include "tunnels/upstream.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether a variable describes the host or the login on which it was set. srun sets more for each node. */
static bool describes_own_host(const char *setting)
{
    static const char *const starts[] = {"SSH_", "XDG_SESSION_", "SLURMD_", "SLURM_STEP", "SLURM_TOPOLOGY_"};
    static const char of_host[] = "HOST HOSTNAME DISPLAY XAUTHORITY XDG_RUNTIME_DIR KRB5CCNAME SLURM_NODEID "
                                  "SLURM_CPUS_ON_NODE SLURM_GPUS_ON_NODE SLURM_TASK_PID";
    static const char of_node[] = "CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES ZE_AFFINITY_MASK TMPDIR";
    size_t length = strcspn(setting, "=");

    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(setting, starts[i]))
            return true;
    return is_among(setting, length, of_host) ||
           (getenv("SLURM_STEP_ID") && is_among(setting, length, of_node));
}

/* The variables of the other mpiexec are laid over those of this login. */
static void merge_environments(job_spec *self)
{
    strings merged = {0};

    for (char **setting = environ; *setting; setting++)
        strings_add(&merged, *setting);
    for (int i = 0; i < self->environment.count; i++) {
        const char *setting = self->environment.items[i];
        if (describes_own_host(setting))
            continue;
        int same = 0;
        while (same < merged.count && strncmp(merged.items[same], setting, strcspn(setting, "=") + 1) != 0)
            same++;
        if (same == merged.count)
            strings_add(&merged, setting);
        else
            replace(&merged.items[same], setting);
    }
    strings_free(&self->environment);
    self->environment = merged;
}

static void take_subjob(frame head, const char *text, size_t size)
{
    job_spec spec;

    if (!spec_from_text(&spec, text, size) || head.rank < 0 || head.rank >= spec_size(&spec))
        quit(STATUS_FAILED, "the description of the job is garbled");
    tunnels_restart_heartbeat();
    merge_environments(&spec);
    start_subjob(&spec, head.job, head.rank);
    spec_free(&spec);
}

void serve_mpiexec_frame(void *unused, frame head, const char *payload, size_t size)
{
    job *owner = job_with_key(head.job);
    rank *subject = owner ? job_rank(owner, head.rank) : NULL;

    (void)unused;
    if (head.kind == FRAME_START)
        take_subjob(head, payload, size);
    else if (head.kind == FRAME_LINE && subject)
        rank_tell(subject, "%s", payload);
    else if (head.kind == FRAME_INSPECT && subject)
        survey_inspect(subject);
    else if (head.kind == FRAME_TERMINATE && owner)
        job_signal_here(owner, SIGTERM);
    else if (head.kind == FRAME_ABANDON && owner)
        job_abandon(owner);
    else if (head.kind == FRAME_RELEASE && owner)
        job_release(owner);
    else if (head.kind == FRAME_LET_SAVE)
        jobs_let_save();
    else if (head.kind == FRAME_INPUT)
        input_deliver(payload, size);
    else if (head.kind == FRAME_OUTPUT_CLOSED)
        sink_break(head.value == STDERR_FILENO ? STDERR_FILENO : STDOUT_FILENO);
    else if (head.kind == FRAME_SIGNAL)
        jobs_signal(head.value);
    if (head.kind == FRAME_SIGNAL && head.value == SIGTSTP)
        upstream_expect_silence();
}

void serve_lost_mpiexec(void *unused, const char *reason)
{
    (void)unused, (void)reason;
    jobs_signal(SIGKILL);
    _exit(0);
}
