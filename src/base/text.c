#include "base/text.h"

static bool is_within_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

void text_fit(char *buffer, size_t size, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    if ((size_t)vsnprintf(buffer, size, format, arguments) >= size) {
        AUTO_FREE char *whole = text_vformat(format, again);
        size_t kept = (size - sizeof "...") / 2;
        const char *tail = whole + strlen(whole) - kept;
        while (is_within_character(*tail))
            tail++;
        while (kept > 0 && is_within_character(whole[kept]))
            kept--;
        snprintf(buffer + kept, size - kept, "...%s", tail);
    }
    va_end(again);
}

Phrase phrase(const char *format, ...)
{
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    text_fit(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

char *text_vformat(const char *format, va_list arguments)
{
    char *text;
    return memory_require(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *added = text_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *start = *text;
    *text = text_format("%s%s", start ? start : "", added);
}

bool text_list_add_once(TextList *texts, const char *text)
{
    if (text_find((const char *const *)texts->list, texts->count, text) >= 0)
        return false;
    TEXT_LIST_ADD(texts, text_copy(text));
    return true;
}

char *text_list_join(const TextList *texts, size_t most)
{
    char *joined = text_copy("");
    for (size_t i = 0; i < texts->count && i < most; i++)
        text_append(&joined, "%s%s", i ? ", " : "", texts->list[i]);
    if (texts->count > most)
        text_append(&joined, " and %zu more", texts->count - most);
    return joined;
}

void text_list_release(TextList *texts)
{
    FOR_EACH (text, texts->list, texts->count)
        free(*text);
    free(texts->list);
}

char *text_copy(const char *text)
{
    return memory_require(strdup(text));
}

char *text_replace(const char *text, const char *pattern, const char *replacement)
{
    Bytes result;
    FILE *out = text_stream(&result);
    for (const char *match; (match = strstr(text, pattern)); text = match + strlen(pattern))
        fprintf(out, "%.*s%s", (int)(match - text), text, replacement);
    fputs(text, out);
    fclose(out);
    return result.data;
}

FILE *text_stream(Bytes *bytes)
{
    return memory_require(open_memstream(&bytes->data, &bytes->size));
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && text_equal(text + length - strlen(suffix), suffix);
}

int text_find(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && text_equal(names[i], name))
            return (int)i;
    return -1;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

Phrase text_launches(size_t count)
{
    return phrase("%zu launch%s", count, count == 1 ? "" : "es");
}

void text_write_wrapped(FILE *out, const char *lead, const char *text)
{
    text_write_within(out, lead, text, 100);
}

void text_write_within(FILE *out, const char *lead, const char *text, int width)
{
    int column = fprintf(out, "%s", lead);
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (word > text && column + 1 + length > width)
            column = fprintf(out, "\n%*s", (int)strlen(lead), "") - 1;
        else if (word > text)
            column += fprintf(out, " ");
        column += fprintf(out, "%.*s", length, word);
        word += length;
    }
    fputc('\n', out);
}
