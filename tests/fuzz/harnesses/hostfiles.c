/* Lists of hosts. The input is read as a hostfile, as the value of --host, and as the variables of Slurm and
 * LSF. */
#include "launcher.h"

#include "hosts/allocation.h"
#include "placement/host_choice.h"
#include "placement/placement.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int file;
static char *path;

void harness_start(void)
{
    file = memfd_create("hosts", 0);
    path = format("/proc/self/fd/%d", file);
}

static void read_hostfile(job_spec *self, const char *text)
{
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, text, strlen(text), 0) >= 0);
    has_failed = !host_list_read(&self->hosts, path, &(start_failure){0});
}

static void read_option(job_spec *self, const char *text)
{
    has_failed = !host_list_add(&self->hosts, text, &(start_failure){0});
}

/* Unlike setenv, this keeps no copies. It frees all variables but the first. */
static void read_allocation(job_spec *self, char *variables[])
{
    char **usual = environ;
    environ = variables;
    has_failed = !allocation_read(&self->hosts, &(start_failure){0});
    environ = usual;
    while (*++variables)
        free(*variables);
}

/* The first line has the nodes, and the rest has the tasks. */
static void read_slurm(job_spec *self, const char *text)
{
    const char *end = strchrnul(text, '\n');
    read_allocation(self,
                    (char *[]){"SLURM_JOB_ID=1", format("SLURM_JOB_NODELIST=%.*s", (int)(end - text), text),
                               format("SLURM_TASKS_PER_NODE=%s", *end ? end + 1 : ""), NULL});
}

static void read_lsf(job_spec *self, const char *text)
{
    read_allocation(self, (char *[]){"LSB_JOBID=1", format("LSB_MCPU_HOSTS=%s", text), NULL});
}

/* Whatever is accepted can be placed, and is safe on a remote shell's command line. */
static bool is_accepted_by(void (*read)(job_spec *, const char *), const char *text)
{
    job_spec made = {.by_node = strlen(text) % 2, .local_only = true};
    spec_add_program(&made)->processes = 7;
    read(&made, text);
    for (int i = 0; i < made.hosts.count; i++) {
        const struct host_entry *entry = &made.hosts.entries[i];
        const char *name = entry->host->name;
        REQUIRE(entry->slots > 0 && entry->host->most >= 0);
        REQUIRE(*name && *name != '-' && !strpbrk(name, " \t\r\n;&|<>()$`'\"\\*?[]{}!#~"));
    }
    start_failure failure;
    bool is_sound = !has_failed && made.hosts.count > 0 &&
                    host_choice_settle(&made, &(placement_policy){0}, &failure) &&
                    placement_choose(&made, this_host(), &failure);
    spec_free(&made);
    launcher_reset();
    return is_sound;
}

bool harness_run(input bytes)
{
    char *text = as_text(bytes);
    bool is_sound = is_accepted_by(read_hostfile, text);
    is_sound |= is_accepted_by(read_option, text);
    is_sound |= is_accepted_by(read_slurm, text);
    is_sound |= is_accepted_by(read_lsf, text);
    free(text);
    return is_sound;
}

void harness_seeds(void)
{
    SEED("MPICH", true, "\xef\xbb\xbf# two hosts\r\na:4 ifhn=a-fast\r\n\r\nme@b#small\r\nlocalhost:2");
    SEED("Open MPI", true, "a slots=2 max_slots=8\nb slots = 1 user=me\nfe80::1%eth0 cpu= 3\n");
    SEED("MS-MPI", true, "a 4\r\nb\t2 user=me # small\r\n");
    SEED("option", true, "a,b:4,me@c,rack[1-2]node[01-04,09]:2");
    SEED("Slurm", true, "n[1-3],m\n4(x2),3,1");
    SEED("LSF", true, "a 4 b 2 ");
    SEED("Grid Engine", true, "a 4 all.q@a UNDEFINED\nb 2 all.q@b 0,0:0,1\n");
    SEED("an option of ssh", false, "-oProxyCommand=true");
    SEED("a falling range", false, "a[3-1]");
    SEED("a stray word", false, "a slots 4");
    SEED("slots twice", false, "a:2 slots=4");
    SEED("too little room", false, "a max_slots=1");
}
