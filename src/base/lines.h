/* Text of any length, read a line at a time in bounded memory. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum {
    LINE_LIMIT_BYTES = 1 << 20
};

/* May change the line, which has lost its LF, CRLF or CR. A last line without one `is_unfinished`.
 */
typedef bool LineVisitor(void *context, char *line, bool is_unfinished, Error *error);

/* `start` is what was read from the descriptor already. An error is prefixed with its line's
 * number. */
bool lines_read(int descriptor, Bytes start, LineVisitor *visit, void *context, Error *error);
