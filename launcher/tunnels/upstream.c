/* tunnels/upstream.c: an agent's end of its tunnel. */
#include "tunnels/upstream.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static tunnel *upstream;

bool is_agent(void)
{
    return upstream != NULL;
}

void upstream_send(frame head, const void *payload, size_t size)
{
    tunnel_send(upstream, head, payload, size);
}

void upstream_send_text(frame head, const char *text)
{
    upstream_send(head, text, strlen(text));
}

void upstream_connect(tunnel_listener listener)
{
    upstream = tunnel_create(listener);
    tunnel_connect(upstream, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                   fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), true);
}

void upstream_expect_silence(void)
{
    tunnel_expect_silence(upstream);
}
