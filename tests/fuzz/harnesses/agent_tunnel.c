/* What comes through the remote shell of host "a", behind which is "c", to mpiexec; and the specs that go the
 * other way. */
#include "launcher.h"

#include "handlers/from_agents.h"
#include "jobs/subjob.h"
#include "options/options.h"
#include "options/spec_text.h"
#include "tunnels/reach.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RAW_BYTES, WHOLE_FRAME, ACTIONS };
enum { JOB = 1, LOCAL_RANK = 0, OWN_RANK = 1, RANK_OF_B = 4, HOST_A = 1 };

/* A spec names the directory to work in. */
int chdir(const char *path)
{
    (void)path;
    return -1;
}

static void receive(frame head, const char *payload, size_t size)
{
    if (head.kind == FRAME_START) {
        job_spec spec;
        has_failed |= !spec_from_text(&spec, payload, size);
        spec_free(&spec);
    } else {
        serve_agent_frame(head, payload, size);
    }
}

/* What the ranks write, and what mpiexec would read for them, is of no interest. */
void harness_start(void)
{
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    options.label = "[%r] ";
    options.merge_errors = true;
    reach_prepare((reach_listener){receive, subjobs_note_reached, serve_lost_agent});
}

static void feed_frame(int pipe, input bytes)
{
    struct {
        frame head;
        uint32_t size;
    } frame_header;
    TAKE(&bytes, frame_header.head);
    frame_header.size = bytes.size;
    launcher_feed(pipe, (input){(const uint8_t *)&frame_header, sizeof frame_header});
    launcher_feed(pipe, bytes);
    launcher_feed(pipe, (input){(const uint8_t *)"\n", 1});
}

/* A rank that is refused, as for a spawn, has sent something unsound. */
static bool has_refusal(int answers)
{
    static char text[1 << 16];
    ssize_t size = pread(answers, text, sizeof text, 0);
    return memmem(text, dn_max(size, 0), "rc=1 msg=", strlen("rc=1 msg="));
}

bool harness_run(input bytes)
{
    job *owner = launcher_make_job("localhost,a,a,c,b,n[1-6]");
    int ends[2], answers = memfd_create("answers", 0);
    REQUIRE(pipe(ends) == 0);
    tunnel_connect(launcher_first_tunnel(), ends[0], dup(answers), false);

    uint8_t action;
    for (input piece; take_step(&bytes, &action, &piece);)
        (action % ACTIONS == RAW_BYTES ? launcher_feed : feed_frame)(ends[1], piece);
    bool is_sound = !has_failed && !has_refusal(answers);

    /* An agent speaks for its own branch alone, and for each host only once. */
    REQUIRE(job_rank(owner, RANK_OF_B)->pid != 0 && job_rank(owner, RANK_OF_B)->worlds_joined == 0);
    REQUIRE(job_rank(owner, LOCAL_RANK)->worlds_joined == 0 && owner->hosts_starting > 0);
    launcher_reset();
    close(ends[1]);
    close(answers);
    return is_sound;
}

static void seed_frame(frame head, const char *payload, size_t size)
{
    char bytes[1024];
    REQUIRE(sizeof head + size <= sizeof bytes);
    memcpy(mempcpy(bytes, &head, sizeof head), payload, size);
    seed_step(WHOLE_FRAME, bytes, sizeof head + size);
}

#define SEED_FRAME(kind, rank, value, text) \
    seed_frame((frame){kind, JOB, rank, value, HOST_A}, text, sizeof(text) - 1)

static void seed_opening(void)
{
    SEED_STEP(RAW_BYTES, "Last login: yesterday\ndunlin-");
    SEED_STEP(RAW_BYTES, "agent " DN_VERSION "/4\n");
    SEED_FRAME(FRAME_STARTED, 0, 0, "\1\0\0\0\2\0\0\0");
}

static void seed_spec(void)
{
    job_spec sent = {
        .host_numbers = (int[]){0, 1, 1}, .environment = {(char *[]){"A=b"}, 1}, .program_count = 1};
    sent.programs = &(program){.words = {(char *[]){"solver", "-v"}, 2}, .processes = 3};
    size_t size;
    char *text = spec_to_text(&sent, &size);
    size = (char *)memrchr(text, '\0', size - 1) + 1 - text; /* the directory, which may be long, is last */
    text[size++] = '\0';
    seed_opening();
    seed_frame((frame){.kind = FRAME_START, .host = HOST_A}, text, size);
    seed_end("spec", true);
    free(text);
}

void harness_seeds(void)
{
    seed_opening();
    SEED_FRAME(FRAME_HEARTBEAT, 0, 0, "");
    SEED_FRAME(FRAME_INPUT_WANTED, 0, 0, "");
    SEED_FRAME(FRAME_JOINED, 0, 0, "\1\0\0\0\3\0\0\0");
    SEED_FRAME(FRAME_ADDRESSES, 2, 0, "1 0az041b\n3 2c\n");
    SEED_FRAME(FRAME_HURRY, 0, 0, "");
    SEED_FRAME(FRAME_BARRIER, 0, 3, "");
    SEED_FRAME(FRAME_OUTPUT, OWN_RANK, STDOUT_FILENO, "one line\nand a half");
    SEED_FRAME(FRAME_SPAWN, OWN_RANK, 0,
               "port\0/\0"
               "1\0A=b\0"
               "1\0"
               "2\0"
               "1\0solver\0"
               "6\0host\0c[1-2]:2\0map_by\0node:PE=2\0env\0B=c\0");
    SEED_FRAME(FRAME_LINE, OWN_RANK, 0, "cmd=dunlin_state active=0");
    SEED_FRAME(FRAME_ENDED, OWN_RANK, 0, "");
    SEED_FRAME(FRAME_OVER, 0, 0, "");
    seed_end("whole job", true);

    seed_spec();

    seed_opening();
    SEED_FRAME(FRAME_FAIL, 0, 1, "it cannot go on");
    seed_end("failure", false);

    seed_opening();
    SEED_STEP(RAW_BYTES, "a login script writes this late\n");
    seed_end("chatter", false);

    SEED_STEP(RAW_BYTES, "\ndunlin-agent 0.0.0/0\n");
    seed_end("another version", false);

    seed_opening();
    SEED_FRAME(FRAME_STARTED, 0, 0, "\1\0\0\0");
    seed_end("started twice", true);

    seed_opening();
    SEED_FRAME(FRAME_LOST, 0, 0, "2\0it has not answered\0");
    seed_end("a lost host", false);

    seed_opening();
    SEED_FRAME(FRAME_LINE, LOCAL_RANK, 0, "cmd=dunlin_join");
    SEED_FRAME(FRAME_JOINED, 0, 0, "\0\0\0\0\4\0\0\0");
    SEED_FRAME(FRAME_LOST, 0, 0, "3\0it has not answered\0");
    SEED_FRAME(FRAME_ENDED, RANK_OF_B, 0, "");
    seed_end("ranks of other hosts", true);
}
