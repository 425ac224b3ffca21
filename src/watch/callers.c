#include "watch/callers.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "inspect/elf_file.h"
#include "inspect/symbols.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* One function at an address. Either text is empty where the binary does not tell. */
typedef struct {
    char *function;
    char *source; /* "file:line" */
} Place;

/* Starts with a module and an offset. Inlining puts several places at one address. */
struct Address {
    char *module;
    int64_t offset;
    Place *places; /* the innermost first */
    size_t place_count;
};

enum {
    LOOKUP_TIMEOUT_MS = 10000
};

static bool has_section(const ElfFile *elf, uint32_t type)
{
    ElfSection section;
    for (size_t i = 0; i < elf->section_count; i++)
        if (elf_section(elf, i, &section, &(Error){0}) && section.header.sh_type == type)
            return true;
    return false;
}

/* In a stripped file addr2line names the nearest exported function, which is often the wrong one.
 */
static bool has_symbol_table(const char *module)
{
    int descriptor = open(module, O_RDONLY | O_CLOEXEC);
    View file;
    ElfFile elf;
    bool is_open = file_map(descriptor, &file) && elf_open(file, &elf, &(Error){0});
    close(descriptor);
    bool has_table = is_open && has_section(&elf, SHT_SYMTAB);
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

/* Asks addr2line about addresses of one module. Without it, or without symbols, they get no places.
 */
static void look_up(Address *addresses, size_t count)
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

static const Address *find(const AddressCache *cache, const Frame *frame)
{
    FOR_EACH (known, cache->list, cache->count)
        if (known->offset == frame->offset && text_equal(known->module, frame->module))
            return known;
    return NULL;
}

/* All the new addresses of a module at once, because a large library is slow to open. */
static void learn_module(AddressCache *cache, const Event *event, const char *module)
{
    size_t first = cache->count;
    FOR_EACH (frame, event->frames, event->frame_count)
        if (text_equal(frame->module, module) && !find(cache, frame))
            *ARRAY_PUSH(cache->list, cache->count) = (Address){text_copy(module), frame->offset};
    if (cache->count > first)
        look_up(cache->list + first, cache->count - first);
}

static void add_frame(Callers *callers, const Address *address, const Frame *frame)
{
    FOR_EACH (place, address->places, address->place_count)
        *ARRAY_PUSH(callers->list, callers->count) =
            (Caller){frame, text_copy(place->function), place->source};
    if (address->place_count == 0)
        *ARRAY_PUSH(callers->list, callers->count) =
            (Caller){frame, symbols_demangle(frame->symbol), ""};
}

static bool is_cuda_frame(const Caller *caller, const Event *event)
{
    return strstr(caller->function, event->call) || strstr(caller->function, "__device_stub_") ||
           strstr(caller->source, "/cuda_runtime.h:");
}

static size_t first_of_the_program(const Callers *callers, const Event *event)
{
    size_t first = 0;
    for (size_t i = 0; i + 1 < callers->count; i++)
        if (is_cuda_frame(&callers->list[i], event))
            first = i + 1;
    /* The host function that nvcc makes of a kernel has the kernel's name. */
    AUTO_FREE char *kernel = symbols_demangle(event->kernel);
    bool is_stub =
        first + 1 < callers->count && *kernel && text_equal(callers->list[first].function, kernel);
    return first + is_stub;
}

static bool is_system_frame(const Caller *caller)
{
    const char *module = basename(caller->frame->module);
    return text_starts_with(module, "libc.so") || text_starts_with(module, "libc-") ||
           text_starts_with(module, "libpthread") || text_starts_with(module, "libstdc++") ||
           strstr(caller->source, "/include/c++/") || text_equal(caller->function, "_start");
}

Callers callers_find(AddressCache *cache, const Event *event)
{
    Callers callers = {0};
    FOR_EACH (frame, event->frames, event->frame_count) {
        learn_module(cache, event, frame->module);
        add_frame(&callers, find(cache, frame), frame);
    }
    size_t first = first_of_the_program(&callers, event);
    size_t kept = 0;
    for (size_t i = 0; i < callers.count; i++) {
        if (i >= first && !is_system_frame(&callers.list[i]))
            callers.list[kept++] = callers.list[i];
        else
            free(callers.list[i].function);
    }
    callers.count = kept;
    return callers;
}

void callers_release(Callers *callers)
{
    for (size_t i = 0; i < callers->count; i++)
        free(callers->list[i].function);
    free(callers->list);
}

void address_cache_release(AddressCache *cache)
{
    FOR_EACH (address, cache->list, cache->count) {
        FOR_EACH (place, address->places, address->place_count) {
            free(place->function);
            free(place->source);
        }
        free(address->places);
        free(address->module);
    }
    free(cache->list);
}
