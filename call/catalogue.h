/* call/catalogue.h: the list of the servers' methods, which the clients get when they connect. A call names
 * its method by its index in this list. Nothing here calls MPI.
 *
 *     catalogue = { string "service.method", string signature, string alias, number chooses }
 *
 * The names are sorted by dn_name_compare. A signature is text, such as "(reduce int32, gather char[]) ->
 * (array float64)". Its alias has the encoding in place of the schema where a parameter has both. `chooses`
 * is 1 if the servers choose their part of an argument. */
#pragma once

#include "bytes.h"

typedef struct {
    const char *name, *signature, *alias;
    bool chooses;
} dn_catalogue_entry;

/* Its entries point into the bytes that it was parsed from. */
typedef struct {
    dn_catalogue_entry *entries;
    size_t count;
} dn_catalogue;

/* As strcmp, but blind to underscores and the case of ASCII letters, since each language spells names its own
 * way. */
int dn_name_compare(const char *left, const char *right);

/* False if the bytes are malformed. Either way the caller frees `entries`. */
bool dn_catalogue_parse(dn_cursor bytes, dn_catalogue *catalogue);

const dn_catalogue_entry *dn_catalogue_find(const dn_catalogue *catalogue, const char *name);

/* Whether they are equal, but for "any" where the other has "gather", "reduce" or "scan". */
bool dn_signatures_agree(const char *left, const char *right);

/* Two aliases prove nothing: they may stand for schemas that differ. */
DN_INLINE bool dn_entry_agrees(const dn_catalogue_entry *entry, const char *signature, const char *alias)
{
    return dn_signatures_agree(entry->signature, signature) || dn_signatures_agree(entry->alias, signature) ||
           dn_signatures_agree(entry->signature, alias);
}
