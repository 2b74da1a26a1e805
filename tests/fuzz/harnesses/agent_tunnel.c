/* What comes through the remote shell of host "a" to mpiexec; and the specs that go the other way. */
#include "launcher.h"

#include "handlers/from_agents.h"
#include "options/options.h"
#include "options/spec_text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RAW_BYTES, WHOLE_FRAME, ACTIONS };
enum { JOB = 1, LOCAL_RANK = 0, OWN_RANK = 1, RANK_OF_B = 3 };

static tunnel *to_agent;

/* A spec names the directory to work in. */
int chdir(const char *path)
{
    (void)path;
    return -1;
}

static void greet(void *source)
{
    (void)source;
}

static void receive(void *source, frame head, const char *payload, size_t size)
{
    if (head.kind == FRAME_START) {
        job_spec spec;
        has_failed |= !spec_from_text(&spec, payload, size);
        spec_free(&spec);
        REQUIRE(options.link_seconds > 0);
    } else {
        serve_agent_frame(source, head, payload, size);
    }
}

static void lose(void *source, const char *reason)
{
    tunnel_close(to_agent);
    to_agent = NULL;
    serve_lost_agent(source, reason);
}

/* What the ranks write, and what mpiexec would read for them, is of no interest. */
void harness_start(void)
{
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    options.label = "[%r] ";
    options.merge_errors = true;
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

bool harness_run(input bytes)
{
    job *owner = launcher_make_job("localhost,a,a,b");
    host *source = job_rank(owner, OWN_RANK)->host, *other = job_rank(owner, RANK_OF_B)->host;
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    to_agent = tunnel_create((tunnel_listener){greet, receive, lose, source});
    tunnel_connect(to_agent, ends[0], dup(STDOUT_FILENO), false);

    uint8_t action;
    for (input piece; take_step(&bytes, &action, &piece);)
        (action % ACTIONS == RAW_BYTES ? launcher_feed : feed_frame)(ends[1], piece);
    bool is_sound = !has_failed;

    /* An agent speaks for its own host alone, and for that only once. */
    REQUIRE(job_rank(owner, RANK_OF_B)->pid != 0 && job_rank(owner, LOCAL_RANK)->worlds_joined == 0);
    REQUIRE(owner->hosts_starting > 0);
    if (to_agent)
        lose(source, "the input is over");
    close(ends[1]);
    serve_lost_agent(other, "the input is over");
    launcher_reset();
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
    seed_frame((frame){kind, JOB, rank, value}, text, sizeof(text) - 1)

static void seed_opening(void)
{
    SEED_STEP(RAW_BYTES, "Last login: yesterday\ndunlin-");
    SEED_STEP(RAW_BYTES, "agent " DN_VERSION "/3\n");
    SEED_FRAME(FRAME_STARTED, 0, 0, "");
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
    seed_frame((frame){.kind = FRAME_START}, text, size);
    seed_end("spec", true);
    free(text);
}

void harness_seeds(void)
{
    seed_opening();
    SEED_FRAME(FRAME_HEARTBEAT, 0, 0, "");
    SEED_FRAME(FRAME_INPUT_WANTED, 0, 0, "");
    SEED_FRAME(FRAME_LINE, OWN_RANK, 0, "cmd=dunlin_join");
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
    SEED_FRAME(FRAME_STARTED, 0, 0, "");
    seed_end("started twice", true);

    seed_opening();
    SEED_FRAME(FRAME_LINE, LOCAL_RANK, 0, "cmd=dunlin_join");
    SEED_FRAME(FRAME_ENDED, RANK_OF_B, 0, "");
    seed_end("ranks of other hosts", true);
}
