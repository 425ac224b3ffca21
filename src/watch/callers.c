#include "watch/wording.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/process.h"
#include "inspect/elf_file.h"
#include "inspect/symbols.h"

#include <fcntl.h>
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
    View table;
    bool has_table = file_map(descriptor, &file) && elf_open(file, &elf, IGNORE_ERROR) &&
                     elf_find(&elf, ".symtab", &table, IGNORE_ERROR) && table.size > 0;
    close(descriptor);
    file_unmap(file);
    return has_table;
}

static void add_place(AddressCache *cache, const Frame *frame, const char *function, char *source)
{
    char *remark = strstr(source, " (discriminator ");
    if (remark)
        *remark = '\0';
    const char *line = strrchr(source, ':');
    bool has_line = line && strtol(line + 1, NULL, 10) > 0;
    *ARRAY_PUSH(cache->list, cache->count) =
        (Caller){frame, symbols_demangle(text_equal(function, "??") ? "" : function),
                 escape_copy(has_line ? source : "")};
}

static bool is_same_address(const Frame *a, const Frame *b)
{
    return a->offset == b->offset && text_equal(a->module, b->module);
}

static bool is_known(const AddressCache *cache, const Frame *frame)
{
    FOR_EACH (known, cache->list, cache->count)
        if (is_same_address(known->frame, frame))
            return true;
    return false;
}

/* Each address is echoed, and then has two lines for each function that is inlined there. */
static void read_answers(AddressCache *cache, char *text, const Frame *const *asked, size_t count)
{
    size_t seen = 0;
    bool is_new = false; /* recursion repeats an address */
    for (char *line; (line = strsep(&text, "\n")) && text;) {
        if (text_starts_with(line, "0x"))
            is_new = ++seen <= count && !is_known(cache, asked[seen - 1]);
        else if (is_new)
            add_place(cache, asked[seen - 1], line, strsep(&text, "\n"));
        else
            strsep(&text, "\n");
    }
}

/* Asks addr2line about all the new addresses of a module at once, because a large library is slow
 * to open. Without it, or without symbols, an address has only the name that is exported. */
static void learn_module(AddressCache *cache, const Event *event, const char *module)
{
    const Frame *asked[EVENT_FRAME_LIMIT];
    size_t count = 0;
    SCOPED(Command, command) command = {.words = {"addr2line", "-afi", "-e", module}};
    FILE *questions = text_stream(&command.input);
    FOR_EACH (frame, event->frames, event->frame_count) {
        if (text_equal(frame->module, module) && !is_known(cache, frame)) {
            asked[count++] = frame;
            fprintf(questions, "0x%lx\n", frame->offset);
        }
    }
    fclose(questions);
    if (count > 0 && has_symbol_table(module) &&
        process_run(&command, 1, LOOKUP_TIMEOUT_MS, IGNORE_ERROR) && command.status == 0)
        read_answers(cache, command.output.data, asked, count);
    FOR_EACH (frame, asked, count)
        if (!is_known(cache, *frame))
            *ARRAY_PUSH(cache->list, cache->count) =
                (Caller){*frame, symbols_demangle((*frame)->symbol), text_copy("")};
    free(command.input.data);
}

static bool is_cuda_frame(const Caller *caller, const Event *event)
{
    return strstr(caller->function, event->call) || strstr(caller->function, "__device_stub_") ||
           strstr(caller->source, "/cuda_runtime.h:");
}

static bool is_inside_static_runtime(const Caller *caller)
{
    return text_starts_with(caller->function, "libcudart_static_");
}

static size_t first_of_the_program(const Callers *callers, const Event *event)
{
    size_t first = 0;
    for (size_t i = 0; i + 1 < callers->count; i++) {
        /* A failed call of the driver's is made from within one of the runtime's, of another name.
         */
        bool enters_runtime = i > 0 && is_inside_static_runtime(&callers->list[i - 1]);
        if (enters_runtime || is_cuda_frame(&callers->list[i], event))
            first = i + 1;
    }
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
        FOR_EACH (known, cache->list, cache->count)
            if (is_same_address(known->frame, frame))
                *ARRAY_PUSH(callers.list, callers.count) = *known;
    }
    size_t kept = 0;
    for (size_t i = first_of_the_program(&callers, event); i < callers.count; i++)
        if (!is_system_frame(&callers.list[i]))
            callers.list[kept++] = callers.list[i];
    callers.count = kept;
    return callers;
}

void address_cache_release(AddressCache *cache)
{
    FOR_EACH (known, cache->list, cache->count) {
        free(known->function);
        free(known->source);
    }
    free(cache->list);
}
