/* Reductions and error handlers that are written in Fortran.
 *
 * C gives these no extra state that could say which procedure is meant, so each procedure gets a C function
 * of its own from a fixed stock. That stand-in calls an adapter, which converts the handles. */
#pragma once

#include "calls/arguments.h"

typedef void fortran_adapter(fortran_procedure *procedure, void *const arguments[4]);

fortran_adapter fortran_call_user_function, fortran_call_comm_errhandler_function,
    fortran_call_file_errhandler_function, fortran_call_session_errhandler_function,
    fortran_call_win_errhandler_function;

/* The same pair always gets the same stand-in. Ends the job when the stock has run out. */
fortran_procedure *fortran_stand_in(fortran_adapter *adapter, fortran_procedure *procedure);
