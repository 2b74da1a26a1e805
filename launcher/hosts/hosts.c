/* hosts/hosts.c: the table of hosts. */
#include "hosts/hosts.h"

#include "support/allocate.h"
#include "support/text.h"
#include "topology/node.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static host **hosts;
static int count;
static dn_map by_name;

static host *add_host(const char *name)
{
    host *self = allocate(1, sizeof *self);
    *self = (host){.name = format("%s", name), .number = count, .has_agent = count > 0};
    hosts = grow(hosts, count, sizeof(host *));
    return hosts[count++] = self;
}

host *this_host(void)
{
    if (count > 0)
        return hosts[0];
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    return add_host(name);
}

host *host_numbered(int number)
{
    return hosts[number];
}

int host_count(void)
{
    return count;
}

static host *host_named(const char *name)
{
    host *here = this_host();
    const char *node = getenv("SLURMD_NODENAME");
    if (dn_node_is_named(name) || (node && strcmp(name, node) == 0))
        return here;

    uint64_t key = 0;
    for (const char *letter = name; *letter; letter++)
        key = dn_hash_pair(key, tolower((unsigned char)*letter));
    for (dn_map_entry *entry = dn_map_find(&by_name, key); entry; entry = dn_map_find_next(entry))
        if (strcasecmp(dn_container_of(entry, host, by_name)->name, name) == 0)
            return dn_container_of(entry, host, by_name);
    host *added = add_host(name);
    dn_map_add(&by_name, &added->by_name, key);
    return added;
}

/* The name goes on a remote shell's command line, where no part of it may pass for an option or for code. */
static bool is_plain_name(const char *name)
{
    for (const char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("._-@:%", *letter))
            return false;
    return *name && *name != '-' && !strstr(name, "@-");
}

bool host_find(const char *name, host **found, start_failure *failure)
{
    if (!is_plain_name(name))
        return refuse(failure, STATUS_USAGE, "\"%s\" is not the name of a host", name);
    if (count == MAX_HOSTS)
        return refuse(failure, STATUS_USAGE, "a job can have at most %d hosts", MAX_HOSTS);
    *found = host_named(name);
    return true;
}
