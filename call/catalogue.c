/* call/catalogue.c: reading and searching the list of the servers' methods. */
#include "catalogue.h"

#include "header.h"

#include <stdlib.h>

int dn_name_compare(const char *left, const char *right)
{
    for (;; left++, right++) {
        left += strspn(left, "_");
        right += strspn(right, "_");
        if (!*left || dn_lower(*left) != dn_lower(*right))
            return dn_lower(*left) - dn_lower(*right);
    }
}

bool dn_catalogue_parse(dn_cursor bytes, dn_catalogue *catalogue)
{
    dn_bytes entries = {0};
    *catalogue = (dn_catalogue){0};
    while (bytes.size > 0) {
        dn_catalogue_entry entry;
        uint64_t chooses;
        size_t count = catalogue->count;
        if (!dn_take_string(&bytes, &entry.name) || !dn_take_string(&bytes, &entry.signature) ||
            !dn_take_string(&bytes, &entry.alias) || !dn_take_number(&bytes, 1, &chooses) ||
            count == DN_NO_METHOD ||
            (count > 0 && dn_name_compare(catalogue->entries[count - 1].name, entry.name) >= 0))
            return false;
        entry.chooses = chooses;
        dn_bytes_add(&entries, &entry, sizeof entry);
        *catalogue = (dn_catalogue){(void *)entries.data, count + 1};
    }
    return true;
}

static int compare_with_entry(const void *name, const void *entry)
{
    return dn_name_compare(name, ((const dn_catalogue_entry *)entry)->name);
}

const dn_catalogue_entry *dn_catalogue_find(const dn_catalogue *catalogue, const char *name)
{
    if (catalogue->count == 0)
        return NULL;
    return bsearch(name, catalogue->entries, catalogue->count, sizeof(dn_catalogue_entry),
                   compare_with_entry);
}

static bool skip(const char **text, const char *word)
{
    bool found = strncmp(*text, word, strlen(word)) == 0;
    if (found)
        *text += strlen(word);
    return found;
}

static bool skip_open_kind(const char **open, const char **definite)
{
    const char *rest = *open;
    if (!skip(&rest, "any ") ||
        !(skip(definite, "gather ") || skip(definite, "reduce ") || skip(definite, "scan ")))
        return false;
    *open = rest;
    return true;
}

bool dn_signatures_agree(const char *left, const char *right)
{
    while (*left || *right)
        if (!skip_open_kind(&left, &right) && !skip_open_kind(&right, &left) && *left++ != *right++)
            return false;
    return true;
}
