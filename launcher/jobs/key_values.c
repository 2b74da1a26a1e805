/* jobs/key_values.c: keeps the values that ranks put, and tells them where they run. */
#include "jobs/key_values.h"

#include "boot/mapping.h"
#include "jobs/pmi_socket.h"
#include "support/allocate.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    dn_map_entry entry;
    char *key, *value;
} key_value;

/* The caller frees it. */
static char *key_in(const char *line)
{
    const char *key = dn_pmi_find(line, "key");
    return format("%.*s", (int)strcspn(key, " "), key);
}

static key_value *find(const job *owner, const char *key)
{
    for (dn_map_entry *each = dn_map_find(&owner->key_values, dn_hash_text(key)); each;
         each = dn_map_find_next(each))
        if (strcmp(dn_container_of(each, key_value, entry)->key, key) == 0)
            return dn_container_of(each, key_value, entry);
    return NULL;
}

void key_values_put(rank *asker, const char *line)
{
    char *key = key_in(line);
    key_value *stored = find(asker->job, key);

    if (!stored) {
        stored = allocate(1, sizeof *stored);
        replace(&stored->key, key);
        dn_map_add(&asker->job->key_values, &stored->entry, dn_hash_text(key));
    }
    replace(&stored->value, dn_pmi_find(line, "value"));
    rank_tell(asker, "cmd=put_result rc=0");
    free(key);
}

/* Other MPI libraries expect the hosts to be numbered from 0, without gaps. */
static char *describe_hosts(const job *owner)
{
    int *ordinals = allocate(host_count(), sizeof(int)), *nodes = allocate(owner->size, sizeof(int));

    for (int i = 0, seen = 0; i < owner->size; i++) {
        int *ordinal = &ordinals[owner->host_numbers[i]];
        if (*ordinal == 0)
            *ordinal = ++seen;
        nodes[i] = *ordinal - 1;
    }
    char *mapping = needed(dn_mapping_describe(owner->size, nodes));
    free(ordinals);
    free(nodes);
    return mapping;
}

void key_values_get(rank *asker, const char *line)
{
    char *key = key_in(line), *mapping = NULL;
    const key_value *stored = find(asker->job, key);

    if (stored)
        rank_tell(asker, "cmd=get_result rc=0 value=%s", stored->value);
    else if (strcmp(key, "PMI_process_mapping") == 0 &&
             strlen(mapping = describe_hosts(asker->job)) <= DN_PMI_MAX_VALUE)
        rank_tell(asker, "cmd=get_result rc=0 value=%s", mapping);
    else
        rank_tell(asker, "cmd=get_result rc=-1 msg=key_not_found");
    free(mapping);
    free(key);
}

static void forget(dn_map_entry *entry, void *unused)
{
    key_value *self = dn_container_of(entry, key_value, entry);

    (void)unused;
    free(self->key);
    free(self->value);
    free(self);
}

void key_values_free(job *owner)
{
    dn_map_visit(&owner->key_values, forget, NULL);
    dn_map_clear(&owner->key_values);
}
