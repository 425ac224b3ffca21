#include "inspect/log_line.h"

#include "base/text.h"

#include <string.h>

void log_line_normalise(char *line)
{
    char *out = line;
    for (const char *at = line; *at; at++) {
        char character = *at;
        if (character == '\033' && at[1] == '[') {
            at += 1 + strspn(at + 2, "0123456789;");
            at += at[1] != '\0';
            continue;
        }
        if (character == '\xe2' &&
            (text_starts_with(at, "\u2018") || text_starts_with(at, "\u2019"))) {
            character = '\'';
            at += 2;
        } else if (character == '\t' || (character == '\xc2' && at[1] == '\xa0')) {
            at += character != '\t';
            character = ' ';
        }
        if (character != ' ' || (out > line && out[-1] != ' '))
            *out++ = character;
    }
    out -= out > line && out[-1] == ' ';
    *out = '\0';
}
