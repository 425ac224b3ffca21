#include "cli/target.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "inspect/symbols.h"

static void announce(const FoundKernel *kernel, Question *question)
{
    AUTO_FREE char *whole = symbols_demangle(kernel->name);
    question->kernel = phrase("%.120s", whole);
    Phrase target = found_target(kernel);
    status_say("using %s%s%s%s%s", whole, *target.text ? ", built for " : "", target.text,
               *question->caveat ? "; " : "", question->caveat);
}

bool from_resolve(const Options *options, int64_t capability, Question *question, Error *error)
{
    *question = (Question){options->launch, options->given};
    if (!options->from)
        return true;
    FoundKernels kernels;
    const FoundKernel *kernel = inspect_file(options->from, capability, &kernels, error)
                                    ? inspect_choose(&kernels, options->kernel, capability, error)
                                    : NULL;
    if (kernel) {
        inspect_apply(kernel, capability, question);
        needs_fill(&question->launch.kernel, &options->needs_before_from);
        announce(kernel, question);
    }
    found_release(&kernels);
    return kernel != NULL;
}
