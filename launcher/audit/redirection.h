/* What mpiexec and the audit module agree on. */
#pragma once

#define REDIRECT_FOLDER "dunlin/" /* in lib/ */
#define REDIRECT_MODULE REDIRECT_FOLDER "redirect.so"
#define REDIRECT_VARIABLE "DUNLIN_REDIRECT"
#define REDIRECT_OFF REDIRECT_VARIABLE "=0"
