#include "inspect/log_line.h"

#include <ctype.h>

enum {
    SYSTEM_BYTES = 16 /* of shared memory, on 1.x */
};

static int64_t number_at(const char *text)
{
    if (!isdigit((unsigned char)*text))
        return UNKNOWN;
    return number_min(strtoll(text, NULL, text_starts_with(text, "0x") ? 16 : 10), UINT32_MAX);
}

int64_t log_line_number(const char *text, const char *marker)
{
    const char *at = strstr(text, marker);
    return at ? number_at(at + strlen(marker)) : UNKNOWN;
}

/* Early toolkits print "A+B". A second number of 0 or 16 is added to the first. A larger one is a
 * part of the first: in shared memory, the parameters and the system's bytes. */
static void read_shared(int64_t first, int64_t second, KernelNeeds *needs)
{
    needs->static_shared_bytes = first;
    if (second > SYSTEM_BYTES && second <= first) {
        needs->static_shared_bytes = first - second;
        needs->param_bytes = second - SYSTEM_BYTES;
    }
}

void log_line_set_barriers(int64_t count, KernelNeeds *needs)
{
    needs->barriers = count > 1 ? count : UNKNOWN;
}

/* Whether the words are only the beginning of an item's name. */
static bool breaks_off(const char *words)
{
    static const char *const names[] = {"registers",
                                        "used ",
                                        "barriers",
                                        "bytes smem",
                                        "bytes lmem",
                                        "bytes cmem[",
                                        "bytes cumulative stack size",
                                        "stack",
                                        "textures",
                                        "surfaces",
                                        "samplers"};
    FOR_EACH (name, names, COUNT_OF(names))
        if (text_starts_with(*name, words) && !text_equal(*name, words))
            return true;
    return text_starts_with(words, "bytes cmem[") && !strchr(words, ']');
}

bool log_line_read_used(char *text, bool may_go_on, FoundKernel *kernel)
{
    KernelNeeds *needs = &kernel->needs;
    needs->local_bytes = number_max(needs->local_bytes, 0);
    for (char *item; (item = strsep(&text, ","));) {
        const char *digits = item + strcspn(item, "0123456789");
        const char *name =
            *digits ? digits + strspn(digits, "0123456789+ ") : item + strspn(item, " ");
        int64_t first = number_at(digits);
        const char *plus = digits + strspn(digits, "0123456789 ");
        int64_t second = *plus == '+' ? number_max(number_at(plus + 1 + (plus[1] == ' ')), 0) : 0;
        if (breaks_off(name))
            return false;
        if (first == UNKNOWN)
            continue;
        if (text_starts_with(name, "registers")) {
            needs->regs = first;
        } else if (text_starts_with(name, "barriers")) {
            log_line_set_barriers(first, needs);
            kernel->known |= FIELD_AT(kernel.barriers);
        } else if (text_starts_with(name, "bytes smem")) {
            read_shared(first, second, needs);
        } else if (text_starts_with(name, "bytes lmem")) {
            needs->local_bytes =
                number_max(needs->local_bytes, second > SYSTEM_BYTES ? first : first + second);
        } else if (text_starts_with(name, "bytes cumulative") || text_starts_with(name, "stack")) {
            needs->local_bytes = number_max(needs->local_bytes, first);
        }
        /* Shared memory is always printed before constant memory. */
        may_go_on = may_go_on && !text_starts_with(name, "bytes cmem");
    }
    if (!may_go_on)
        needs->static_shared_bytes = number_max(needs->static_shared_bytes, 0);
    return true;
}

/* A warning may echo a line of the source, and with it any string. */
static bool is_quoted(const char *line, const char *place)
{
    bool quoted = false;
    for (; line < place; line++)
        quoted ^= *line == '"';
    return quoted;
}

bool log_line_is_error(const char *line)
{
    static const char *const marks[] = {": error:",
                                        " error :",
                                        " fatal :",
                                        ": Error:",
                                        ": error #",
                                        ": error C",
                                        ": error MSB",
                                        ": error LNK",
                                        ": fatal error",
                                        "Fatal error:",
                                        "catastrophic error",
                                        ": internal error",
                                        "internal compiler error",
                                        "detected in the compilation",
                                        "ninja: build stopped"};
    const char *stars = strstr(line, ": *** ");
    if (text_starts_with(line, "FAILED: ") ||
        (stars && memmem(line, (size_t)(stars - line), "make", 4)))
        return true;
    /* Nearly every line of a large log ends here. */
    if (!strstr(line, "rror") && !strstr(line, "fatal") && !strstr(line, "ninja"))
        return false;
    FOR_EACH (mark, marks, COUNT_OF(marks))
        if (strstr(line, *mark) && !is_quoted(line, strstr(line, *mark)))
            return true;
    return text_starts_with(line, "error :") || text_starts_with(line, "error:");
}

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
