/* tunnels/upstream.c: an agent's end of its tunnel. */
#include "tunnels/upstream.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static tunnel *upstream;
static bool has_connected;
static int own_host;

bool is_agent(void)
{
    return has_connected;
}

void upstream_close(void)
{
    tunnel_close(upstream);
    upstream = NULL;
}

bool upstream_is_open(void)
{
    return upstream != NULL;
}

void upstream_set_host(int number)
{
    own_host = number;
}

int upstream_host(void)
{
    return own_host;
}

void upstream_relay(frame head, const void *payload, size_t size)
{
    if (upstream)
        tunnel_send(upstream, head, payload, size);
}

void upstream_send(frame head, const void *payload, size_t size)
{
    head.host = own_host;
    upstream_relay(head, payload, size);
}

void upstream_send_text(frame head, const char *text)
{
    upstream_send(head, text, strlen(text));
}

void upstream_connect(tunnel_listener listener)
{
    has_connected = true;
    upstream = tunnel_create(listener);
    tunnel_connect(upstream, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                   fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), true);
}

void upstream_expect_silence(void)
{
    tunnel_expect_silence(upstream);
}
