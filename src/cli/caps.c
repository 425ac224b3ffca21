#include "cli/caps.h"

#include "base/memory.h"
#include "inspect/builds.h"

bool caps_check(const Options *options, const Sweep *sweep, Error *error)
{
    enum {
        LARGEST_CAP = 255
    };
    const Range *caps = sweep_caps(sweep);
    FieldSet set = options->given;
    FOR_EACH (range, sweep->ranges, sweep->range_count)
        set |= field_set_of(range->axis);
    if (caps && !options->from)
        return FAIL_INPUT(error, "maxrregcount needs --from with a .cu file or PTX; to sweep "
                                 "generated kernels, use the axis regs");
    if (caps &&
        (set & (FIELD_AT(kernel.regs) | FIELD_AT(kernel.local_bytes) | FIELD_AT(kernel.kind))))
        return FAIL_INPUT(error, "with maxrregcount the compiler decides the registers and the "
                                 "local memory, so they cannot be given");
    return !caps ||
           (range_value(caps, 0) > 0 && range_value(caps, caps->count - 1) <= LARGEST_CAP) ||
           FAIL_INPUT(error, "maxrregcount goes from 1 to %d", LARGEST_CAP);
}

bool caps_build(const FromFile *from, Sweep *sweep, Backend *backend, Error *error)
{
    const Range *caps = sweep_caps(sweep);
    AUTO_FREE int64_t *values = memory_zeroed(caps->count, sizeof *values);
    for (size_t i = 0; i < caps->count; i++)
        values[i] = range_value(caps, i);
    InspectRequest request = from->request;
    request.reg_caps = values;
    request.cap_count = caps->count;
    TextList notes = {0};
    sweep->builds = memory_zeroed(caps->count, sizeof *sweep->builds);
    bool built = builds_make(from->kernel, request, sweep->builds, &notes, error);
    FOR_EACH (note, notes.list, notes.count)
        backend_note(backend, *note);
    text_list_release(&notes);
    return built;
}

static Cell reject_unbuilt(const void *context, Launch launch, Cell cell)
{
    (void)context;
    return launch.kernel.regs == UNKNOWN ? (Cell){OUTCOME_REJECTED, STAGE_COMPILE, CAUSE_REGISTERS}
                                         : cell;
}

void caps_mark_unbuilt(Sweep *sweep)
{
    part_revise(sweep, reject_unbuilt, NULL);
    for (size_t i = 0; sweep->samples && i < sweep_size(sweep); i++)
        if (sweep_build(sweep, i)->regs == UNKNOWN)
            sweep->samples[i] = NO_SAMPLE;
}
