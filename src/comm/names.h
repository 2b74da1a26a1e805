/* Published names of ports. They are seen by all of one user's jobs on this node, and last until they are
 * unpublished or their publisher ends. Any thread may call these. */
#pragma once

int dn_service_publish(const char *service, const char *port);
int dn_service_unpublish(const char *service, const char *port);

/* `port` has room for MPI_MAX_PORT_NAME characters. */
int dn_service_lookup(const char *service, char *port);
