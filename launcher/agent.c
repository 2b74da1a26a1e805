/* agent.c: carries out the frames of the mpiexec that runs the job. */
#include "agent.h"

#include "ending.h"
#include "server.h"
#include "start.h"
#include "survey.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static channel *upstream;

bool is_agent(void)
{
    return upstream != NULL;
}

void agent_send(frame head, const void *payload, size_t size)
{
    channel_send(upstream, head, payload, size);
}

void agent_send_text(frame head, const char *text)
{
    agent_send(head, text, strlen(text));
}

/* Whether a variable describes the host or the login on which it was set. srun sets more for each node. */
static bool stays_at_home(const char *setting)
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
static void merge_environments(plan *self)
{
    strings merged = {0};

    for (char **setting = environ; *setting; setting++)
        strings_add(&merged, *setting);
    for (int i = 0; i < self->environment.count; i++) {
        const char *setting = self->environment.items[i];
        if (stays_at_home(setting))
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

static void start_part(frame head, const char *text, size_t size)
{
    plan part;

    if (!plan_read(&part, text, size) || head.rank < 0 || head.rank >= plan_size(&part))
        quit(STATUS_FAILED, "the plan of the job is garbled");
    merge_environments(&part);
    start_part_of_job(&part, head.job, head.rank);
    plan_free(&part);
}

static void receive(void *unused, frame head, const char *payload, size_t size)
{
    job *owner = job_with_key(head.job);
    rank *subject = owner ? job_rank(owner, head.rank) : NULL;

    (void)unused;
    if (head.kind == FRAME_START)
        start_part(head, payload, size);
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
    else if (head.kind == FRAME_UNREAD)
        output_break(head.value == STDERR_FILENO ? STDERR_FILENO : STDOUT_FILENO);
    else if (head.kind == FRAME_SIGNAL)
        jobs_signal(head.value);
    if (head.kind == FRAME_SIGNAL && head.value == SIGTSTP)
        channel_excuse(upstream);
}

/* This is the usual end, too. */
static void leave(void *unused, const char *reason)
{
    (void)unused, (void)reason;
    jobs_signal(SIGKILL);
    _exit(0);
}

void agent_run(void)
{
    ending_prepare();
    start_prepare();
    upstream = channel_create((channel_listener){.received = receive, .lost = leave});
    channel_connect(upstream, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                    fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), true);
    for (;;)
        events_step();
}
