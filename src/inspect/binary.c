#include "inspect/binary.h"

#include "base/memory.h"
#include "base/process.h"
#include "inspect/log_line.h"
#include "kernels/toolkit.h"

#include <elf.h>
#include <search.h>
#include <string.h>

enum {
    SILENCE_MS = 120000
};

/* One ELF image tells of its functions in several sections, so they are gathered until it ends. */
typedef struct {
    FoundKernels *kernels;
    FoundKernel image; /* the target and origin */
    void *index;
    FoundKernel **functions;
    size_t function_count;
    FoundKernel *section; /* whose own attributes are in hand */
    bool in_attributes, in_section_table;
    char attribute[48];
} Dump;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const FoundKernel *)a)->name, ((const FoundKernel *)b)->name);
}

static FoundKernel *function_named(Dump *dump, char *name)
{
    FoundKernel *const *known = tfind(&(FoundKernel){.name = name}, &dump->index, by_name);
    if (known)
        return *known;
    FoundKernel *function = memory_zeroed(1, sizeof *function);
    *function = dump->image;
    function->name = text_copy(name);
    memory_require(tsearch(function, &dump->index, by_name));
    dump->functions = memory_grow(dump->functions, dump->function_count, sizeof(FoundKernel *));
    dump->functions[dump->function_count++] = function;
    return function;
}

static bool end_image(Dump *dump, Error *error)
{
    bool added = true;
    for (size_t i = 0; i < dump->function_count; i++) {
        FoundKernel *function = dump->functions[i];
        function->needs.constant_bytes = dump->image.needs.constant_bytes;
        /* Only a kernel has a parameter bank, which is what sets this. */
        if (function->needs.param_bytes != UNKNOWN && function->needs.regs != UNKNOWN)
            added = added && found_add(dump->kernels, function, error);
        tdelete(function, &dump->index, by_name);
        free(function->name);
        free(function);
    }
    dump->function_count = 0;
    dump->section = NULL;
    return added;
}

static void begin_image(Dump *dump, const char *header)
{
    const char *target = strstr(header, "sm=");
    /* For a cubin from toolkit 12, the type is a bare number. */
    bool unlinked = strstr(header, "ET_REL") || log_line_number(header, "type=") == ET_REL;
    dump->image = found_blank(NULL, unlinked ? ORIGIN_UNLINKED : ORIGIN_LINKED);
    dump->image.known = KERNEL_FIELDS;
    if (target)
        found_set_target(&dump->image, target + strlen("sm="));
    dump->image.needs.static_shared_bytes = dump->image.needs.local_bytes =
        dump->image.needs.launch_bounds = 0;
    dump->in_section_table = true;
}

/* Index, offset and size in hexadecimal, and the name last. */
static void read_section_row(Dump *dump, char *row)
{
    char *name = strrchr(row, ' ');
    if (!name)
        return;
    int64_t size = 0;
    for (int column = 0; column < 3; column++)
        size = strtoll(row, &row, 16);
    if (text_starts_with(name, " .nv.constant0.")) {
        KernelNeeds *needs = &function_named(dump, name + strlen(" .nv.constant0."))->needs;
        needs->param_bytes = number_max(needs->param_bytes, 0);
    } else if (text_starts_with(name, " .nv.shared.")) {
        function_named(dump, name + strlen(" .nv.shared."))->needs.static_shared_bytes = size;
    } else if (text_equal(name, " .nv.constant3") && size > 0) {
        dump->image.needs.constant_bytes = size;
    }
}

static Shape shape_in(char *value)
{
    Shape shape;
    shape.x = strtoll(value, &value, 16);
    shape.y = strtoll(value, &value, 16);
    shape.z = strtoll(value, &value, 16);
    return shape;
}

/* "function: NAME(0x12)<tab>register count: 6" */
static void read_function_value(Dump *dump, char *name)
{
    char *end = strstr(name, "(0x");
    if (!end)
        return;
    *end++ = '\0';
    int64_t regs = log_line_number(end, "register count: ");
    int64_t stack =
        number_max(log_line_number(end, "min stack size: "), log_line_number(end, "frame size: "));
    FoundKernel *function = function_named(dump, name);
    function->needs.regs = number_max(function->needs.regs, regs);
    function->needs.local_bytes = number_max(function->needs.local_bytes, stack);
    function->recursive |= stack == UINT32_MAX;
}

static void read_value(Dump *dump, char *value)
{
    FoundKernel *kernel = dump->section;
    if (text_starts_with(value, "function: ")) {
        read_function_value(dump, value + strlen("function: "));
    } else if (!kernel) {
        return;
    } else if (text_equal(dump->attribute, "EIATTR_CBANK_PARAM_SIZE")) {
        kernel->needs.param_bytes = log_line_number(value, "");
    } else if (text_equal(dump->attribute, "EIATTR_MAX_THREADS")) {
        kernel->needs.launch_bounds = shape_volume(shape_in(value));
    } else if (text_equal(dump->attribute, "EIATTR_REQNTID")) {
        kernel->needs.required_block = shape_in(value);
    } else if (text_equal(dump->attribute, "EIATTR_CTA_PER_CLUSTER")) {
        kernel->needs.required_cluster = shape_in(value);
    } else if (text_equal(dump->attribute, "EIATTR_MAX_CLUSTER_RANK")) {
        kernel->needs.max_cluster = log_line_number(value, "");
    } else if (text_equal(dump->attribute, "EIATTR_NUM_BARRIERS")) {
        log_line_set_barriers(log_line_number(value, ""), &kernel->needs);
    }
}

static void begin_attribute(Dump *dump, const char *name)
{
    snprintf(dump->attribute, sizeof dump->attribute, "%s", name);
    /* These tell by being there. */
    if (dump->section) {
        dump->section->calls_out |= text_equal(name, "EIATTR_EXTERNS");
        dump->section->needs.explicit_cluster |= text_equal(name, "EIATTR_EXPLICIT_CLUSTER");
        dump->section->needs.blocks_are_clusters |= text_equal(name, "EIATTR_BLOCKS_ARE_CLUSTERS");
    }
}

static bool visit(void *context, char *line, bool is_unfinished, Error *error)
{
    (void)is_unfinished;
    Dump *dump = context;
    if (*line == '.') {
        dump->in_section_table = false;
        dump->in_attributes = text_starts_with(line, ".nv.info");
        dump->section = text_starts_with(line, ".nv.info.")
                            ? function_named(dump, line + strlen(".nv.info."))
                            : NULL;
    } else if ((*line == '6' || *line == '3') && strstr(line, "sm=")) {
        bool ended = end_image(dump, error);
        begin_image(dump, line);
        return ended;
    } else if (dump->in_section_table) {
        read_section_row(dump, line);
    } else if (dump->in_attributes && text_starts_with(line, "\tAttribute:\t")) {
        begin_attribute(dump, line + strlen("\tAttribute:\t"));
    } else if (dump->in_attributes && text_starts_with(line, "\tValue:\t")) {
        read_value(dump, line + strlen("\tValue:\t"));
    }
    return true;
}

bool binary_read(const char *path, FoundKernels *kernels, Error *error)
{
    AUTO_FREE char *program = toolkit_find("cuobjdump");
    if (!program)
        return FAIL_UNAVAILABLE(error, "reading a binary needs the toolkit's cuobjdump, in "
                                       "$CUDA_HOME/bin or on PATH; a build log does not");
    /* A name that starts with a dash must not pass for an option. */
    AUTO_FREE char *argument = text_format("%s%s", *path == '/' ? "" : "./", path);
    Command command = {.words = {program, "-elf", argument}};
    Dump dump = {.kernels = kernels, .image = found_blank(NULL, ORIGIN_LINKED)};
    bool read = process_stream(&command, SILENCE_MS, visit, &dump, error);
    read = end_image(&dump, error) && read;
    free(dump.functions);
    if (read && command.status != 0)
        read = FAIL_INPUT(error, "%s", command_complaint(&command, "fatal").text);
    command_release(&command);
    return read;
}
