#include "base/escape.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>

/* Bytes that are no UTF-8, as in a name that was cut short, would make XML and JSON invalid. */
static void replace_stray_bytes(char *text)
{
    while (*text && isascii((unsigned char)*text))
        text++;
    if (!*text)
        return;
    /* glibc also takes what lies past Unicode's end, and XML refuses U+FFFE and U+FFFF. */
    for (unsigned char *at = (unsigned char *)text; *at; at++)
        if (at[0] > 0xf4 || (at[0] == 0xf4 && at[1] >= 0x90) ||
            (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe))
            *at = '?';
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    for (size_t left = strlen(text); left > 0;) {
        wchar_t decoded[256];
        size_t room = sizeof decoded;
        if (iconv(decoder, &text, &left, &(char *){(char *)decoded}, &room) == SIZE_MAX &&
            errno != E2BIG)
            *text = '?';
    }
    iconv_close(decoder);
}

static void replace_controls(char *text, const char *spared)
{
    replace_stray_bytes(text);
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        /* U+0080 to U+009F, which some terminals obey too. */
        if (at[0] == 0xc2 && at[1] <= 0x9f)
            at[0] = at[1] = '?';
        if (iscntrl(*at) && !strchr(spared, *at))
            *at = '?';
    }
}

void escape_controls(char *text)
{
    replace_controls(text, "");
}

char *escape_copy(const char *text)
{
    char *copy = text_copy(text);
    escape_controls(copy);
    return copy;
}

char *escape_copy_lines(const char *text)
{
    char *copy = text_copy(text);
    replace_controls(copy, "\n");
    return copy;
}

void escape_markup(FILE *out, const char *text)
{
    AUTO_FREE char *safe = escape_copy_lines(text);
    for (const char *at = safe; *at; at++) {
        if (strchr("<>&\"'", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
}

void escape_gnuplot(FILE *out, const char *text)
{
    AUTO_FREE char *safe = escape_copy(text);
    fputc('\'', out);
    for (text = safe; *text; text++) {
        /* gnuplot misreads a doubled quote at a string's start or after another, so each quote is
         * joined on. Its macro pass tracks quotes by its own rules, which a backslash upsets. */
        if (*text == '\'')
            fputs("'.\"\\047\".'", out);
        else
            fputc(*text == '\\' ? '/' : *text, out);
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
    AUTO_FREE char *safe = escape_copy(text);
    for (text = safe; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quote, out);
}
