/* Opening and closing sessions, and their process sets: mpi://WORLD and mpi://SELF. Nothing here
 * communicates, and any thread may open a session at any time. */
#pragma once

#include "object/group.h"
#include "object/info.h"
#include "object/session.h"

enum { DN_SET_WORLD, DN_SET_SELF, DN_SET_COUNT };

int dn_session_open(const dn_info *info, dn_errhandler *errhandler, dn_session **session);
int dn_session_close(dn_session *session);
dn_info *dn_session_get_info(const dn_session *session);

int dn_set_name(int set, int *capacity, char *name);
int dn_set_info(const char *name, dn_info **info);
int dn_set_group(dn_session *session, const char *name, dn_group **group);

/* `session` is NULL for the world model. */
dn_group *dn_set_members(int set, dn_session *session);
