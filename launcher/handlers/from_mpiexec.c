/* handlers/from_mpiexec.c: in an agent, carries out the frames of the mpiexec that runs the job. */
#include "handlers/from_mpiexec.h"

#include "handlers/from_ranks.h"
#include "jobs/gathering.h"
#include "jobs/net_addresses.h"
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
#include "tunnels/tree.h"
#include "tunnels/upstream.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_started_by_scheduler(void)
{
    return getenv("SLURM_STEP_ID") || getenv("PBS_TASKNUM") || getenv("LSB_JOBID") || getenv("SGE_TASK_ID");
}

/* Whether a variable describes the host or the login on which it was set. Schedulers set more for each node.
 */
static bool describes_own_host(const char *setting)
{
    static const char *const starts[] = {"SSH_",       "XDG_SESSION_",    "SLURMD_",
                                         "SLURM_STEP", "SLURM_TOPOLOGY_", "SLINGSHOT_"};
    static const char of_host[] =
        "HOST HOSTNAME DISPLAY XAUTHORITY XDG_RUNTIME_DIR KRB5CCNAME SLURM_NODEID "
        "SLURM_CPUS_ON_NODE SLURM_GPUS_ON_NODE SLURM_TASK_PID PBS_NODENUM PBS_TASKNUM "
        "PBS_MOMPORT";
    static const char *const of_node[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK",
                                          "TMPDIR"};
    size_t length = strcspn(setting, "=");

    for (size_t i = 0; i < dn_length_of(starts); i++)
        if (starts_with(setting, starts[i]))
            return true;
    for (size_t i = 0; i < dn_length_of(of_node); i++)
        if (is_among(setting, length, of_node[i]))
            return is_started_by_scheduler() && getenv(of_node[i]);
    return is_among(setting, length, of_host);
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

/* The hosts below get it first, so that all start their ranks at the same time. */
static void take_job(int key, const char *text, size_t size)
{
    job_spec spec;
    int rank_here = 0;

    if (!spec_from_text(&spec, text, size))
        quit(STATUS_FAILED, "the description of the job is garbled");
    gathering_create(key);
    gathering_start(key, spec.host_numbers, spec.facts.size, text, size);
    while (rank_here < spec.facts.size && spec.host_numbers[rank_here] != upstream_host())
        rank_here++;
    if (rank_here < spec.facts.size) {
        merge_environments(&spec);
        start_subjob(&spec, key, rank_here);
    }
    spec_free(&spec);
}

/* Other hosts may have gone on to a world that no rank here has joined yet. */
static void take_addresses(job *owner, int world, const char *lines)
{
    while (owner->world_count <= world)
        if (!job_world_at(owner, owner->world_count))
            quit(STATUS_FAILED, "cannot make shared memory: %s", strerror(errno));
    net_addresses_keep(owner, world, lines);
}

static void carry_out(frame head, const char *payload, size_t size)
{
    job *owner = job_with_key(head.job);
    rank *subject = owner ? job_rank(owner, head.rank) : NULL;

    if (head.kind == FRAME_ADDRESSES && owner)
        take_addresses(owner, head.value, payload);
    else if (head.kind == FRAME_BARRIER && owner)
        open_barrier(owner);
    else if (head.kind == FRAME_HURRY)
        gathering_obey_hurry(head.job);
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
    if (head.kind == FRAME_ABANDON || head.kind == FRAME_RELEASE)
        gathering_free(head.job);
}

void serve_mpiexec_frame(void *unused, frame head, const char *payload, size_t size)
{
    (void)unused;
    if (head.kind == FRAME_REACH) {
        tree_serve_reach(head, payload, size);
    } else if (head.kind == FRAME_START) {
        take_job(head.job, payload, size);
    } else if (head.host >= 0 && head.host != upstream_host()) {
        tree_send(head, payload, size);
    } else {
        if (head.host == EVERY_HOST)
            tree_broadcast(head);
        else if (head.host == HOSTS_OF_JOB)
            gathering_send_down(head, payload, size);
        carry_out(head, payload, size);
    }
}

void serve_lost_mpiexec(void *unused, const char *reason)
{
    (void)unused, (void)reason;
    upstream_close();
    jobs_signal(SIGKILL);
}
