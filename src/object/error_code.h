/* Error classes and codes, the standard's and the user's, and their texts. They need no start-up, and any
 * thread may use them. The user's lie above MPI_ERR_LASTCODE. */
#pragma once

int dn_error_class_of(int code, int *error_class);

/* `text` has room for MPI_MAX_ERROR_STRING bytes. */
int dn_error_text(int code, char *text, int *length);

int dn_error_add_class(int *error_class);
int dn_error_add_code(int error_class, int *code);
int dn_error_add_text(int code, const char *text);
int dn_error_remove_class(int error_class);
int dn_error_remove_code(int code);
int dn_error_remove_text(int code);

/* The value of MPI_LASTUSEDCODE: the largest class or code in use. */
extern int dn_last_used_code;
