#include "inspect/inspect.h"

/* ptxas raises a lower cap to this, or on older targets to 16. */
enum {
    LOWEST_CAP = 24
};

static CappedBuild find_build(const FoundKernels *all, const char *name, int64_t cap,
                              const char **unjudged_reason)
{
    FOR_EACH (kernel, all->list, all->count) {
        if (kernel->reg_cap != cap)
            continue;
        if (kernel->unjudged_reason)
            *unjudged_reason = kernel->unjudged_reason;
        else if (text_equal(kernel->name, name))
            return (CappedBuild){kernel->needs.regs, kernel->spill_bytes,
                                 found_needs(kernel, kernel->target.capability).local_bytes};
    }
    return NO_BUILD;
}

bool builds_make(const FoundKernel *kernel, InspectRequest request, CappedBuild *builds,
                 TextList *notes, Error *error)
{
    FoundKernels all;
    request.name_part = kernel->name;
    if (!inspect_file(kernel->file, &request, &all, error)) {
        found_release(&all);
        return false;
    }
    const char *unjudged_reason = NULL;
    for (size_t i = 0; i < request.cap_count; i++) {
        int64_t cap = request.reg_caps[i];
        builds[i] = find_build(&all, kernel->name, cap, &unjudged_reason);
        if (builds[i].regs > number_max(cap, LOWEST_CAP))
            text_list_add_once(
                notes,
                phrase("The kernel's %s override maxrregcount: it has more registers than the cap.",
                       kernel->needs.launch_bounds > 0 ? "launch bounds" : "own declarations")
                    .text);
        else if (builds[i].regs > cap)
            text_list_add_once(notes, "The compiler raises a very low cap to the fewest registers "
                                      "that it can work with.");
    }
    if (unjudged_reason)
        TEXT_LIST_ADD(notes, text_format("At some caps %s.", unjudged_reason));
    found_release(&all);
    return true;
}
