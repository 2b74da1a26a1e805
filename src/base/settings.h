/* base/settings.h: the few things that a user must be able to decide.
 *
 * Each is a whole number, taken from the environment variable of its name, and offered through MPI_T.
 * Settings that are text are read where they are used, and only named here. docs/settings.md lists both
 * kinds. */
#pragma once

#include "base/compiler.h"

typedef enum {
    DN_SETTING_UNEXPECTED_MIB,
    DN_SETTING_CONNECT_SECONDS,
    DN_SETTING_DETECT_DEADLOCK,
    DN_SETTING_LINK_SECONDS,
    DN_SETTING_SUSPECT_SECONDS,
    DN_SETTING_NETWORK_PORTS,
    DN_SETTING_CHECK,
    DN_SETTING_GPU_WAIT,
    DN_SETTING_GPU_IPC,
    DN_SETTING_COUNT
} dn_setting;

typedef struct {
    const char *name, *description;
    int least, most;
    atomic_int value; /* may be changed at any time, and need not agree between ranks */
} dn_setting_facts;

extern dn_setting_facts dn_settings[DN_SETTING_COUNT];

/* The names of all other DUNLIN_ variables, ending with NULL: those that a user may set, and those that are
 * no mistake either. */
extern const char *const dn_text_settings[], *const dn_reserved_variables[];

/* Reads the environment, on the first call only. A value that is not a number in range is an error. */
int dn_settings_load(void);

static inline int dn_setting_value(dn_setting setting)
{
    return atomic_load_explicit(&dn_settings[setting].value, memory_order_relaxed);
}
