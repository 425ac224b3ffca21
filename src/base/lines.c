#include "base/lines.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    TRICKLE_BYTES = 16384,
    PAUSE_US = 2000
};

typedef struct {
    char *buffer;
    size_t held;
    size_t number;
    bool at_end;
    bool after_return; /* the last line ended in CR, so an LF that follows is part of it */
} LineBuffer;

static bool visit_whole_lines(LineBuffer *lines, LineVisitor *visit, void *context, Error *error)
{
    char *line = lines->buffer;
    char *limit = line + lines->held;
    *limit = '\0';
    for (char *end; (end = line + strcspn(line, "\r\n")) < limit; line = end + 1) {
        if (!*end)
            return FAIL_INPUT(
                error,
                "not UTF-8 text: it is binary, such as a packed archive, or was saved as UTF-16");
        bool second_half = lines->after_return && end == line && *end == '\n';
        lines->after_return = *end == '\r';
        *end = '\0';
        lines->number += !second_half;
        if (!second_half && !visit(context, line, lines->at_end, error))
            return FAIL_WITHIN(error, "line %zu", lines->number);
    }
    lines->held = (size_t)(limit - line);
    memmove(lines->buffer, line, lines->held);
    return lines->held < LINE_LIMIT_BYTES ||
           FAIL_INPUT(error, "line %zu is longer than the limit of 1 MiB", lines->number + 1);
}

bool lines_read(int descriptor, Bytes start, LineVisitor *visit, void *context, Error *error)
{
    AUTO_FREE char *buffer = memory_zeroed(LINE_LIMIT_BYTES + 2, 1);
    LineBuffer lines = {buffer, start.size};
    if (start.size)
        memcpy(buffer, start.data, start.size);
    while (interrupt_check(error) && visit_whole_lines(&lines, visit, context, error)) {
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, -1) < 0)
            continue;
        ssize_t got = read(descriptor, buffer + lines.held, LINE_LIMIT_BYTES - lines.held);
        if (got < 0)
            return FAIL_INPUT(error, "%s", strerror(errno));
        lines.held += (size_t)got;
        /* Waking for each of a writer's small pieces would slow it down. */
        if (got > 0 && got < TRICKLE_BYTES)
            usleep(PAUSE_US);
        if (got == 0) {
            lines.at_end = true;
            buffer[lines.held++] = '\n';
            return visit_whole_lines(&lines, visit, context, error);
        }
    }
    return false;
}
