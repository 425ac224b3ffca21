#include "inspect/symbols.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/process.h"

#include <elf.h>
#include <string.h>

enum {
    LONGEST_DEMANGLED_NAME = 16384, /* the demangler recurses on the stack */
    LOOKUP_TIMEOUT_MS = 10000
};

char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

char *symbols_demangle(const char *name)
{
    bool mangled = text_starts_with(name, "_Z") && strlen(name) <= LONGEST_DEMANGLED_NAME;
    AUTO_FREE char *plain = mangled ? demangle(name, NULL, NULL, NULL) : NULL;
    return escape_copy(plain ? plain : name);
}

/* In a stripped file addr2line names the nearest exported function, which is often the wrong one.
 */
static bool has_symbol_table(const char *module)
{
    FILE *file = fopen(module, "rbe");
    if (!file)
        return false;
    Elf64_Ehdr header;
    Elf64_Shdr section = {0};
    bool more = fread(&header, sizeof header, 1, file) == 1 &&
                fseek(file, (long)header.e_shoff, SEEK_SET) == 0;
    for (size_t i = 0; more && i < header.e_shnum && section.sh_type != SHT_SYMTAB; i++)
        more = fread(&section, sizeof section, 1, file) == 1;
    fclose(file);
    return section.sh_type == SHT_SYMTAB;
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
