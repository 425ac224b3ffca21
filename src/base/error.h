#pragma once

#include <stdbool.h>

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,       /* the user's flags or files are at fault */
    ERROR_UNAVAILABLE, /* the machine could not do what was asked */
    ERROR_UNREAD,      /* a reader such as head has left, with all that it wanted */
} ErrorKind;

/* Starts zeroed. The first failure is kept, because later ones are usually its echo. */
typedef struct {
    ErrorKind kind;
    char message[1024];
    bool names_unknown; /* the input has a name that a later release may know */
} Error;

/* For a call whose failure needs no message. */
#define IGNORE_ERROR (&(Error){0})

__attribute__((format(printf, 3, 4))) void error_set(Error *error, ErrorKind kind,
                                                     const char *format, ...);

/* Puts "context: " in front of the message. */
__attribute__((format(printf, 2, 3))) void error_prefix(Error *error, const char *format, ...);

/* These yield false, so that a function fails in one statement. */
#define FAIL_INPUT(error, ...) (error_set(error, ERROR_INPUT, __VA_ARGS__), false)
#define FAIL_UNAVAILABLE(error, ...) (error_set(error, ERROR_UNAVAILABLE, __VA_ARGS__), false)
#define FAIL_UNKNOWN(error, ...) ((error)->names_unknown = true, FAIL_INPUT(error, __VA_ARGS__))
#define FAIL_WITHIN(error, ...) (error_prefix(error, __VA_ARGS__), false)
