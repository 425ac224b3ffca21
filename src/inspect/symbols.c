#include "inspect/symbols.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "inspect/elf_file.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_DEMANGLED_NAME = 16384, /* the demangler recurses on the stack */
    BRIEF_WIDTH = 76,
    DEEPEST_SHOWN = 4,
    LOOKUP_TIMEOUT_MS = 10000
};

char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

char *symbols_demangle(const char *name)
{
    bool mangled = text_starts_with(name, "_Z") && strlen(name) <= LONGEST_DEMANGLED_NAME;
    AUTO_FREE char *plain = mangled ? demangle(name, NULL, NULL, NULL) : NULL;
    return escape_copy(plain ? plain : name);
}

static bool varies_by_build(const char *scope, size_t length)
{
    return memmem(scope, length, "_SM_", strlen("_SM_")) || text_starts_with(scope, "_INTERNAL");
}

char *symbols_stable(const char *name)
{
    AUTO_FREE char *plain = symbols_demangle(name);
    char *stable = text_replace(plain + (text_starts_with(plain, "void ") ? strlen("void ") : 0),
                                "(anonymous namespace)::", "");
    char *out = stable;
    for (const char *at = stable; *at;) {
        size_t length = 1 + (strchr(" <(,:", *at) ? 0 : strcspn(at + 1, " <(,:"));
        if (text_starts_with(at + length, "::") && varies_by_build(at, length))
            length += strlen("::");
        else
            out = (char *)memmove(out, at, length) + length;
        at += length;
    }
    *out = '\0';
    return stable;
}

size_t symbols_stem_length(const char *plain)
{
    size_t length = strlen(plain);
    int depth = 0;
    for (size_t at = text_ends_with(plain, ")") ? length : 0; at--;) {
        depth += (plain[at] == ')') - (plain[at] == '(');
        if (depth == 0)
            return at;
    }
    return length;
}

/* Brackets deeper than `depth` keep only "...". */
static char *elide(const char *name, int depth)
{
    Bytes text;
    FILE *out = text_stream(&text);
    for (int level = 0; *name; name++) {
        level -= level > 0 && strchr(">)", *name);
        if (level <= depth)
            fputc(*name, out);
        if (strchr("<(", *name) && level++ == depth && name[1] != ')')
            fputs("...", out);
    }
    fclose(out);
    return text.data;
}

/* The demangler gives up on the longest names, such as those of CUTLASS. Their start still names
 * the template. */
static char *demangle_start(const char *name)
{
    char *plain = NULL;
    for (const char *at = name + strspn(name, "_ZN"); isdigit((unsigned char)*at);) {
        char *part;
        size_t length = strtoul(at, &part, 10);
        length = strnlen(part, length);
        text_append(&plain, "%s%.*s", plain ? "::" : "", (int)length, part);
        at = part + length;
    }
    text_append(&plain, "%s", plain ? "<...>" : name);
    escape_controls(plain);
    return plain;
}

char *symbols_brief(const char *name)
{
    char *brief = symbols_demangle(name);
    if (strlen(brief) <= BRIEF_WIDTH)
        return brief;
    AUTO_FREE char *plain =
        text_starts_with(brief, "_Z") ? demangle_start(name) : symbols_stable(name);
    /* Template arguments tell kernels apart, and parameters seldom do. */
    size_t stem = symbols_stem_length(plain);
    if (strlen(plain) > BRIEF_WIDTH && strlen(plain + stem) > strlen("(...)"))
        memcpy(plain + stem, "(...)", sizeof "(...)");
    free(brief);
    brief = text_copy(plain);
    for (int depth = DEEPEST_SHOWN; strlen(brief) > BRIEF_WIDTH && depth >= 0; depth--) {
        free(brief);
        brief = elide(plain, depth);
    }
    /* What tells it from others is at the end, after the namespaces. */
    size_t excess = strlen(brief) > BRIEF_WIDTH ? strlen(brief) - BRIEF_WIDTH : 0;
    if (excess) {
        memmove(brief, brief + excess, BRIEF_WIDTH + 1);
        memset(brief, '.', 3);
        escape_controls(brief);
    }
    return brief;
}

Likeness symbols_likeness(const char *name, const char *part)
{
    if (!part)
        return LIKENESS_PART;
    AUTO_FREE char *plain = symbols_demangle(name);
    if (text_equal(name, part) ||
        (text_starts_with(plain, part) && strchr("(", plain[strlen(part)])))
        return LIKENESS_WHOLE;
    return strstr(plain, part) || strstr(name, part) ? LIKENESS_PART : LIKENESS_NONE;
}

/* In a stripped file addr2line names the nearest exported function, which is often the wrong one.
 */
static bool has_symbol_table(const char *module)
{
    int descriptor = open(module, O_RDONLY | O_CLOEXEC);
    View file;
    ElfFile elf;
    Error ignored = {0};
    bool is_open = file_map(descriptor, &file) && elf_open(file, &elf, &ignored);
    close(descriptor);
    bool has_table = false;
    for (size_t i = 0; is_open && !has_table && i < elf.section_count; i++) {
        ElfSection section;
        has_table =
            elf_section(&elf, i, &section, &ignored) && section.header.sh_type == SHT_SYMTAB;
    }
    file_unmap(file);
    return has_table;
}

static void add_place(Address *address, const char *function, char *source)
{
    char *remark = strstr(source, " (discriminator ");
    if (remark)
        *remark = '\0';
    const char *line = strrchr(source, ':');
    bool has_line = line && strtol(line + 1, NULL, 10) > 0;
    *ARRAY_PUSH(address->places, address->place_count) =
        (Place){symbols_demangle(text_equal(function, "??") ? "" : function),
                escape_copy(has_line ? source : "")};
}

/* Each address is echoed, and then has two lines for each place. */
static void read_answers(char *text, Address *addresses, size_t count)
{
    size_t seen = 0;
    for (char *line; (line = strsep(&text, "\n")) && text;) {
        if (text_starts_with(line, "0x"))
            seen++;
        else if (seen > 0 && seen <= count)
            add_place(&addresses[seen - 1], line, strsep(&text, "\n"));
    }
}

void symbols_look_up(Address *addresses, size_t count)
{
    if (!has_symbol_table(addresses->module))
        return;
    Command command = {.words = {"addr2line", "-afi", "-e", addresses->module}};
    FILE *questions = text_stream(&command.input);
    for (size_t i = 0; i < count; i++)
        fprintf(questions, "0x%lx\n", addresses[i].offset);
    fclose(questions);
    Error ignored = {0};
    if (process_run(&command, 1, LOOKUP_TIMEOUT_MS, &ignored) && command.status == 0)
        read_answers(command.output.data, addresses, count);
    free(command.input.data);
    command_release(&command);
}

void address_release(Address *address)
{
    FOR_EACH (place, address->places, address->place_count) {
        free(place->function);
        free(place->source);
    }
    free(address->places);
    free(address->module);
}
