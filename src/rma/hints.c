/* rma/hints.c: a window's hints. They only permit optimisations that are not made, so they are just reported.
 */
#include "rma/window.h"

#include <regex.h>

#define BOOLEAN "^(true|false)$"

static const struct {
    const char *key, *initial;
    const char *pattern; /* of the values that are accepted */
} hints[] = {
    {"no_locks", "false", BOOLEAN},
    {"accumulate_ordering", "rar,raw,war,waw", "^(none|[rw]a[rw](,[rw]a[rw])*)$"},
    {"accumulate_ops", "same_op_no_op", "^same_op(_no_op)?$"},
    {"mpi_accumulate_granularity", "0", "^0$"}, /* only single elements are atomic */
    {"same_size", "false", BOOLEAN},
    {"same_disp_unit", "false", BOOLEAN},
};

static bool matches(const char *value, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matched = regexec(&compiled, value, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matched;
}

void dn_window_set_info(dn_window *window, const dn_info *info)
{
    dn_lock_acquire(&window->lock);
    for (size_t i = 0; i < dn_length_of(hints); i++) {
        const char *value = dn_info_find(info, hints[i].key);
        if (value && matches(value, hints[i].pattern))
            dn_info_put(window->hints, hints[i].key, value);
    }
    dn_lock_release(&window->lock);
}

dn_info *dn_window_get_info(dn_window *window)
{
    dn_lock_acquire(&window->lock);
    dn_info *info = dn_info_copy(window->hints);
    dn_lock_release(&window->lock);
    for (size_t i = 0; i < dn_length_of(hints); i++)
        if (!dn_info_find(info, hints[i].key))
            dn_info_put(info, hints[i].key, hints[i].initial);
    dn_session_report_kinds(window->comm->session, info);
    return info;
}
