#include "watch/addresses.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "inspect/elf_file.h"
#include "inspect/symbols.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    LOOKUP_TIMEOUT_MS = 10000
};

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

void addresses_look_up(Address *addresses, size_t count)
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
