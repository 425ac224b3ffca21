#include "base/escape.h"

#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static bool is_control(char character)
{
    return iscntrl((unsigned char)character);
}

void escape_controls(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        /* U+0080 to U+009F, which some terminals obey too. */
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
            at[0] = at[1] = '?';
        if (is_control((char)*at))
            *at = '?';
    }
}

char *escape_copy(const char *text)
{
    char *copy = text_copy(text);
    escape_controls(copy);
    return copy;
}

void escape_markup(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(is_control(*text) && *text != '\n' ? '?' : *text, out);
    }
}

void escape_gnuplot(FILE *out, const char *text)
{
    fputc('\'', out);
    for (; *text; text++) {
        /* gnuplot's macro pass tracks quotes by its own rules, which a backslash upsets. */
        if (*text == '\'')
            fputs("''", out);
        else if (*text == '\\')
            fputc('/', out);
        else
            fputc(is_control(*text) ? '?' : *text, out);
    }
    fputc('\'', out);
}

void escape_file_name(char *text)
{
    for (char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == text || !strchr("-.", *at)))
            *at = '_';
}

void escape_csv(FILE *out, const char *text)
{
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    fprintf(out, "%s%s", quote, *text && strchr("=+-@", *text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(is_control(*text) ? '?' : *text, out);
    }
    fputs(quote, out);
}
