#include "cli/target.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "inspect/symbols.h"

static void announce(const FoundKernel *kernel, int64_t capability, Phrase *name)
{
    AUTO_FREE char *whole = symbols_demangle(kernel->name);
    *name = phrase("%.120s", whole);
    Phrase target = found_target(kernel);
    const char *caveat = found_caveat(kernel, capability);
    status_say("using %s%s%s%s%s", whole, *target.text ? ", built for " : "", target.text,
               *caveat ? "; " : "", caveat);
    if (shape_volume(kernel->required_block) > 0)
        status_say("it declares a block of exactly %s, which is checked only as an upper bound",
                   shape_text(kernel->required_block).text);
}

bool from_resolve(const Options *options, int64_t capability, Launch *launch, Phrase *name,
                  Error *error)
{
    *launch = options->launch;
    *name = (Phrase){""};
    if (!options->from)
        return true;
    FoundKernels kernels;
    const FoundKernel *kernel = inspect_file(options->from, capability, &kernels, error)
                                    ? inspect_choose(&kernels, options->kernel, capability, error)
                                    : NULL;
    if (kernel && !inspect_cluster_fits(kernel, launch)) {
        error_set(error, ERROR_INPUT,
                  "the kernel is compiled for clusters of %s, and cannot be launched with others",
                  shape_text(kernel->cluster).text);
        kernel = NULL;
    }
    if (kernel) {
        announce(kernel, capability, name);
        inspect_apply(kernel, capability, launch);
        needs_fill(&launch->kernel, &options->needs_before_from);
    }
    found_release(&kernels);
    return kernel != NULL;
}
