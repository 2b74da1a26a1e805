/* support/lineage.c: follows processes to their parents, through /proc. */
#include "support/lineage.h"

#include "topology/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file reads "ID (NAME) STATE PARENT ...", and a name may hold any character. */
process_facts process_facts_of(pid_t process)
{
    char path[32], text[512];

    snprintf(path, sizeof path, "/proc/%d/stat", process);
    const char *name_end = dn_node_read(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    if (!name_end)
        return (process_facts){0};
    const char *state = name_end + strlen(") ");
    return (process_facts){*state, atoi(state + 1)};
}

bool descends_from(pid_t process, pid_t ancestor)
{
    process_facts facts = process_facts_of(process);

    if (facts.state == 'Z')
        return false;
    while (facts.parent > 0 && facts.parent != ancestor)
        facts = process_facts_of(facts.parent);
    return facts.parent > 0;
}

bool is_our_descendant(pid_t process)
{
    return process > 0 && descends_from(process, getpid());
}
