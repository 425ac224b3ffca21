#include "base/error.h"

#include "base/text.h"

void error_set(Error *error, ErrorKind kind, const char *format, ...)
{
    if (error->kind != ERROR_NONE)
        return;
    error->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    text_fit(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...)
{
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    text_fit(context, sizeof context, format, arguments);
    va_end(arguments);

    Error inner = *error;
    error->kind = ERROR_NONE;
    error_set(error, inner.kind, "%s: %s", context, inner.message);
}
