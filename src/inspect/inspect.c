#include "inspect/inspect.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/process.h"
#include "inspect/binary.h"
#include "inspect/build_log.h"
#include "inspect/log_line.h"
#include "inspect/symbols.h"
#include "kernels/toolkit.h"
#include "launch/axis.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 4096,
    COMPILE_TIMEOUT_MS = 600000,
    MOST_CANDIDATES = 8
};

static bool is_binary(const char *head)
{
    return text_starts_with(head, "\177ELF") || text_starts_with(head, "!<arch>") ||
           text_starts_with(head, "\x50\xed\x55\xba");
}

static bool is_ptx(const char *head)
{
    return (text_starts_with(head, ".version ") || strstr(head, "\n.version ")) &&
           strstr(head, ".target ");
}

/* PTX for sm_90a or sm_100f compiles only for a target with the same suffix. */
static Phrase architecture_for(const char *head, int64_t capability)
{
    const char *own = strstr(head, ".target sm_");
    const char *suffix =
        own ? own + strlen(".target sm_") + strspn(own + strlen(".target sm_"), "0123456789") : "";
    return phrase("-arch=sm_%ld%.*s", number_or(capability, log_line_number(head, ".target sm_")),
                  *suffix == 'a' || *suffix == 'f', suffix);
}

static bool fail_to_compile(const Command *command, Error *error)
{
    Phrase complaint = command_complaint(command, "error ");
    bool of_target = strstr(complaint.text, ".target") || strstr(complaint.text, "gpu-name");
    return FAIL_INPUT(error, "%s%s", complaint.text,
                      of_target ? "; name a GPU that suits it with --model" : "");
}

static bool compile_in(const char *folder, const char *path, Phrase architecture,
                       FoundKernels *kernels, Error *error)
{
    AUTO_FREE char *program = toolkit_find("ptxas");
    AUTO_FREE char *source = realpath(path, NULL);
    if (!program || !source)
        return FAIL_UNAVAILABLE(
            error, "reading PTX needs the toolkit's ptxas, in $CUDA_HOME/bin or on PATH");
    AUTO_FREE char *cubin = text_format("%s/kernels.cubin", folder);

    Command command = {.words = {program, architecture.text, "-o", cubin, source}};
    bool compiled = process_run(&command, 1, COMPILE_TIMEOUT_MS, error) &&
                    (command.status == 0 || fail_to_compile(&command, error));
    command_release(&command);
    return compiled && binary_read(cubin, kernels, error);
}

static bool read_ptx(const char *path, Phrase architecture, FoundKernels *kernels, Error *error)
{
    char *folder = output_make_scratch_folder(error);
    if (!folder)
        return false;
    bool read = compile_in(folder, path, architecture, kernels, error);
    output_drop_scratch_folder(folder);
    return read;
}

static bool read_open_file(int descriptor, const char *path, int64_t capability,
                           FoundKernels *kernels, Error *error)
{
    char head[HEAD_BYTES + 1] = "";
    ssize_t size = read(descriptor, head, HEAD_BYTES);
    if (size < 0)
        return FAIL_INPUT(error, "%s", strerror(errno));
    if (!is_binary(head) && !is_ptx(head))
        return build_log_read(descriptor, (Bytes){head, (size_t)size}, kernels, error);
    if (text_equal(path, "-") || lseek(descriptor, 0, SEEK_SET) != 0)
        return FAIL_INPUT(error, "a binary or PTX must be given as a file, not through a pipe");
    if (is_binary(head))
        return binary_read(path, kernels, error);
    kernels->from_ptx = true;
    return read_ptx(path, architecture_for(head, capability), kernels, error);
}

bool inspect_file(const char *path, int64_t capability, FoundKernels *kernels, Error *error)
{
    *kernels = (FoundKernels){0};
    int descriptor = text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_INPUT(error, "cannot read %s: %s", path, strerror(errno));
    bool read = read_open_file(descriptor, path, capability, kernels, error);
    close(descriptor);
    read = found_settle(kernels, error) && read;
    if (read && kernels->count == 0 && kernels->failure)
        read = FAIL_INPUT(error, "the build failed before any kernel had figures: %s",
                          kernels->failure);
    if (read && kernels->count == 0)
        read = FAIL_INPUT(
            error, "it has no compiled kernel's figures; give a binary with device code, or the "
                   "standard error of a build with -Xptxas -v");
    return read || FAIL_WITHIN(error, "%s", path);
}

static bool is_compatible(const FoundKernel *kernel, int64_t capability)
{
    int64_t target = number_or(kernel->capability, capability);
    return target == capability ||
           (!kernel->exact_target && target / 10 == capability / 10 && target < capability);
}

bool inspect_runs_on(const FoundKernels *kernels, const FoundKernel *kernel, int64_t capability)
{
    /* They are sorted, so any closer target follows. */
    const FoundKernel *end = kernels->list + kernels->count;
    for (const FoundKernel *other = kernel + 1;
         other < end && text_equal(other->name, kernel->name); other++)
        if (other->capability > kernel->capability && is_compatible(other, capability))
            return false;
    return is_compatible(kernel, capability);
}

/* 2 for the whole name, with or without its parameters; 1 for a part; else 0. */
static int likeness(const FoundKernel *kernel, const char *part)
{
    if (!part)
        return 1;
    AUTO_FREE char *name = symbols_demangle(kernel->name);
    if (text_equal(kernel->name, part) ||
        (text_starts_with(name, part) && strchr("(", name[strlen(part)])))
        return 2;
    return strstr(name, part) || strstr(kernel->name, part);
}

bool inspect_has_part(const FoundKernel *kernel, const char *part)
{
    return likeness(kernel, part) > 0;
}

static void fail_listing(const FoundKernel *const *kernels, size_t count, const char *problem,
                         Error *error)
{
    AUTO_FREE char *list = text_copy("");
    for (size_t i = 0; i < count && i < MOST_CANDIDATES; i++) {
        AUTO_FREE char *name = symbols_demangle(kernels[i]->name);
        text_append(&list, "%s%.80s [", i ? "; " : "", name);
        if (kernels[i]->capability != UNKNOWN)
            text_append(&list, "sm_%ld, ", kernels[i]->capability);
        text_append(&list, "%ld registers]", number_max(kernels[i]->needs.regs, 0));
    }
    error_set(error, ERROR_INPUT, "%s: %s%s", problem, list,
              count > MOST_CANDIDATES ? "; ..." : "");
}

const FoundKernel *inspect_choose(const FoundKernels *kernels, const char *part, int64_t capability,
                                  Error *error)
{
    AUTO_FREE const FoundKernel **named =
        memory_zeroed(kernels->count, sizeof(const FoundKernel *));
    size_t count = 0;
    int best = 0;
    FOR_EACH (kernel, kernels->list, kernels->count) {
        int score = likeness(kernel, part);
        count = score > best ? 0 : count;
        best = score > best ? score : best;
        if (score == best)
            named[count++] = kernel;
    }
    size_t runnable = 0;
    for (size_t i = 0; best > 0 && i < count; i++)
        if (inspect_runs_on(kernels, named[i], capability))
            named[runnable++] = named[i];
    if (runnable == 1)
        return named[0];
    if (best == 0)
        fail_listing(named, count, phrase("no kernel has '%s' in its name; there are", part).text,
                     error);
    else if (runnable == 0)
        fail_listing(
            named, count,
            phrase("figures differ from target to target, and there are none for sm_%ld, only",
                   capability)
                .text,
            error);
    else
        fail_listing(named, runnable,
                     "several kernels fit; choose one with --kernel, or give its figures as flags",
                     error);
    return NULL;
}

static bool mends_build(const FoundKernel *kernel, const KernelNeeds *found,
                        const KernelNeeds *asked)
{
    bool was_refused = kernel->refused || kernel->origin == ORIGIN_ERROR;
    if (was_refused && found->param_bytes != UNKNOWN)
        return needs_param_bytes(asked) < found->param_bytes || asked->ptx_isa > found->ptx_isa;
    return was_refused &&
           (asked->static_shared_bytes < found->static_shared_bytes || asked->arch_specific);
}

void inspect_apply(const FoundKernel *kernel, int64_t capability, Question *question)
{
    Launch *launch = &question->launch;
    KernelNeeds found = found_needs(kernel, capability);
    needs_fill(&launch->kernel, &found);
    question->given |= kernel->known & ~(kernel->recursive ? FIELD_AT(kernel.local_bytes) : 0);
    question->caveat = found_caveat(kernel, capability);
    question->awaits_link = kernel->origin == ORIGIN_UNLINKED && kernel->calls_out;
    if (kernel->failure && !mends_build(kernel, &found, &launch->kernel))
        question->failure = phrase("%s", kernel->failure);

    if (!(question->given & FIELD_AT(block)))
        launch->block = launch_as_run(launch).block;
    if (!(question->given & FIELD_AT(grid)) && shape_is_given(launch->kernel.required_cluster))
        launch->grid = launch_smallest_grid(launch);
}
