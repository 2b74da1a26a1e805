/* topology/node.c: usable cores, the node's name and random numbers. */
#include "topology/node.h"

#include "base/error.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

bool dn_node_read(const char *path, char *text, size_t room)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, room - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* The number in the given column of a cgroup's file. It is not positive where there is no limit. */
static long read_number(const char *hierarchy, const char *group, const char *file, int column)
{
    char path[PATH_MAX], text[64];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s%s/%s", hierarchy, group, file);
    if (!dn_node_read(path, text, sizeof text))
        return 0;
    return strtol(column == 0 ? text : strchrnul(text, ' '), NULL, 10);
}

/* The quotas of all enclosing cgroups apply too, so this walks up to the root. In a container the group's
 * path may not exist, and the root is the container's own group. */
static int within_quota(int cores, char *group, bool unified)
{
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        long quota = unified ? read_number("", group, "cpu.max", 0)
                             : read_number("/cpu", group, "cpu.cfs_quota_us", 0);
        if (quota <= 0)
            continue;
        long period = unified ? read_number("", group, "cpu.max", 1)
                              : read_number("/cpu", group, "cpu.cfs_period_us", 0);
        if (period > 0 && quota < cores * period)
            cores = (quota + period - 1) / period;
    }
    return cores;
}

int dn_node_cores(const dn_cpus *cpus)
{
    int cores = dn_cpus_count(cpus);
    char text[4096], *rest = text;

    if (cores <= 1)
        return 1;
    if (!dn_node_read("/proc/self/cgroup", text, sizeof text))
        return cores;
    /* A line is "number:controllers:group". The unified hierarchy names no controller, and comes last. */
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        bool unified = *controllers == '\0';
        for (char *controller; (controller = strsep(&controllers, ","));)
            if (unified || strcmp(controller, "cpu") == 0)
                return within_quota(cores, strcmp(line, "/") == 0 ? line + 1 : line, unified);
    }
    return cores;
}

/* The folder has a subfolder for each thread, and its link count is 2 more than its subfolders. */
int dn_node_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 : 0;
}

bool dn_node_lacks_descriptors(void)
{
    int spare = open("/", O_PATH | O_CLOEXEC);
    if (spare >= 0)
        close(spare);
    return spare < 0 && errno == EMFILE;
}

bool dn_node_is_named(const char *host)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    size_t short_length = strcspn(name, ".");
    bool same_start = strcspn(host, ".") == short_length && strncasecmp(host, name, short_length) == 0;

    return strcasecmp(host, "localhost") == 0 || strncmp(host, "127.", 4) == 0 ||
           (same_start && (!name[short_length] || !host[short_length] || strcasecmp(host, name) == 0));
}

uint64_t dn_node_identity(void)
{
    static _Atomic uint64_t known;
    if (known)
        return known;
    char boot[64] = "";
    struct stat network = {0};
    if (!dn_node_read("/proc/sys/kernel/random/boot_id", boot, sizeof boot) && errno == EMFILE)
        dn_fatal("cannot tell which machine this is: %s", strerror(EMFILE));
    stat("/proc/self/ns/net", &network);
    known = dn_hash_pair(dn_hash_pair(network.st_ino, geteuid()), dn_hash_text(boot));
    return known;
}

uint64_t dn_node_random(int bits)
{
    uint64_t number = 0;
    while (number >> (64 - bits) == 0)
        if (getrandom(&number, sizeof number, 0) < 0 && errno != EINTR) {
            perror("Dunlin: getrandom");
            abort();
        }
    return number >> (64 - bits);
}
