#include "base/template.h"

#include <assert.h>

static const Blank *find_blank(const Blank *blank, const char *name, size_t length)
{
    while (blank->name && (strlen(blank->name) != length || memcmp(blank->name, name, length) != 0))
        blank++;
    assert(blank->name);
    return blank;
}

Bytes template_text(const char *template, const Blank *blanks, const void *context)
{
    Bytes text;
    FILE *out = text_stream(&text);
    for (const char *open; (open = strstr(template, "{{"));) {
        const char *name = open + 2;
        size_t length = strcspn(name, "}");
        const Blank *blank = find_blank(blanks, name, length);
        fwrite(template, 1, (size_t)(open - template), out);
        if (blank->write)
            blank->write(out, context);
        else
            fputs(blank->text, out);
        template = name + length + 2;
    }
    fputs(template, out);
    fclose(out);
    return text;
}
