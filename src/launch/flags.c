#include "launch/flags.h"

#include "base/memory.h"

#include <string.h>

const LaunchFlag launch_flags[] = {
    {"block", "XxYxZ", "Threads in a block", FLAG_SHAPE, offsetof(Launch, block)},
    {"grid", "XxYxZ", "Blocks in the grid", FLAG_SHAPE, offsetof(Launch, grid)},
    {"cluster", "XxYxZ", "Blocks in a cluster", FLAG_SHAPE, offsetof(Launch, cluster)},
    {"null", NULL, "Use the empty kernel", FLAG_KERNEL, KERNEL_NULL},
    {"sample", NULL, "Use the sample CUDA C kernel (needs nvcc)", FLAG_KERNEL, KERNEL_SAMPLE},
    {"sample-debug", NULL, "The same, built with -G", FLAG_KERNEL, KERNEL_SAMPLE_DEBUG},
    {"regs", "N", "Registers per thread", FLAG_NUMBER, 0},
    {"static-shared", "B", "Static shared memory", FLAG_NUMBER, 0},
    {"dynamic-shared", "B", "Dynamic shared memory", FLAG_NUMBER, 0},
    {"optin", "B|max", "Set the kernel's dynamic shared memory attribute", FLAG_NUMBER, 0},
    {"params", "B", "Parameters, as one struct", FLAG_NUMBER, 0},
    {"args", "N", "Separate four-byte arguments, in place of the struct", FLAG_NUMBER, 0},
    {"local", "B", "Local frame per thread", FLAG_NUMBER, 0},
    {"launch-bounds", "N", "Largest block that the kernel declares", FLAG_NUMBER, 0},
    {"ptx-isa", "V", "PTX ISA version of the kernel, such as 7.8", FLAG_NUMBER, 0},
    {"nonportable", NULL, "Allow non-portable cluster sizes", FLAG_SWITCH,
     offsetof(Launch, nonportable)},
    {"cooperative", NULL, "Launch cooperatively", FLAG_SWITCH, offsetof(Launch, cooperative)},
    {"free-memory", "B", "Leave only this much GPU memory free", FLAG_NUMBER, 0},
};
const size_t launch_flag_count = COUNT_OF(launch_flags);

static bool apply_number(const Axis *axis, const char *argument, Launch *launch, Error *error)
{
    int64_t value = OPTIN_MAX;
    bool is_max = axis->offset == offsetof(Launch, optin_bytes) && text_equal(argument, "max");
    if (!is_max && !value_parse(argument, axis->unit, &value, error))
        return false;
    axis_set(axis, launch, value);
    return true;
}

static void choose_kernel(KernelKind kind, Launch *launch)
{
    for (const Axis *axis = axes; axis < axes + axis_count; axis++)
        if (axis->role == ROLE_DEMAND)
            axis_set(axis, launch, UNKNOWN);
    launch->kernel.kind = kind;
}

bool flags_apply(const LaunchFlag *flag, const char *argument, Launch *launch, Error *error)
{
    bool valid = true;
    switch (flag->type) {
    case FLAG_SHAPE:
        valid = shape_parse(argument, (Shape *)((char *)launch + flag->target), error);
        break;
    case FLAG_NUMBER:
        valid = apply_number(axis_find(flag->name), argument, launch, error);
        break;
    case FLAG_SWITCH:
        *((bool *)launch + flag->target) = true;
        break;
    case FLAG_KERNEL:
        choose_kernel((KernelKind)flag->target, launch);
        break;
    }
    return valid || FAIL_WITHIN(error, "--%s", flag->name);
}

static const LaunchFlag *find_flag(const char *word)
{
    for (size_t i = 0; text_starts_with(word, "--") && i < launch_flag_count; i++)
        if (text_equal(launch_flags[i].name, word + 2))
            return &launch_flags[i];
    return NULL;
}

bool flags_parse(const char *text, Launch *launch, Error *error)
{
    AUTO_FREE char *copy = text_copy(text);
    char *rest;
    *launch = launch_smallest();
    for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const LaunchFlag *flag = find_flag(word);
        if (!flag)
            return FAIL_INPUT(error, "'%s' is not a launch flag", word);
        const char *argument = flag->argument ? strtok_r(NULL, " ", &rest) : "";
        if (!argument)
            return FAIL_INPUT(error, "%s needs a value", word);
        if (!flags_apply(flag, argument, launch, error))
            return false;
    }
    return true;
}

static Phrase shape_argument(const LaunchFlag *flag, const Launch *launch)
{
    if (flag->target != offsetof(Launch, cluster))
        return shape_text(*(const Shape *)((const char *)launch + flag->target));
    return launch_has_cluster(launch) ? shape_text(launch_cluster(launch)) : (Phrase){""};
}

/* The flag's argument, " " for a switch that is on, and empty for a flag that is not in effect. */
static Phrase argument_of(const LaunchFlag *flag, const Launch *launch)
{
    if (flag->type == FLAG_SHAPE)
        return shape_argument(flag, launch);
    if (flag->type != FLAG_NUMBER) {
        bool on = flag->type == FLAG_SWITCH ? *((const bool *)launch + flag->target)
                                            : launch->kernel.kind == flag->target;
        return phrase("%s", on ? " " : "");
    }
    const Axis *axis = axis_find(flag->name);
    int64_t value = axis_get(axis, launch);
    if (value < 0)
        return phrase("%s", value == OPTIN_MAX ? "max" : "");
    return value_text(value, axis->unit);
}

char *flags_difference(const Launch *base, const Launch *launch)
{
    Bytes text;
    FILE *out = text_stream(&text);
    for (const LaunchFlag *flag = launch_flags; flag < launch_flags + launch_flag_count; flag++) {
        Phrase argument = argument_of(flag, launch);
        if (!*argument.text || text_equal(argument.text, argument_of(flag, base).text))
            continue;
        fprintf(out, "%s--%s", ftell(out) ? " " : "", flag->name);
        if (flag->argument)
            fprintf(out, " %s", argument.text);
    }
    fclose(out);
    return text.data;
}

char *flags_text(const Launch *launch)
{
    Launch smallest = launch_smallest();
    return flags_difference(&smallest, launch);
}

bool flags_equal(const Launch *a, const Launch *b)
{
    bool equal = a->kernel.kind == b->kernel.kind && a->nonportable == b->nonportable &&
                 a->cooperative == b->cooperative &&
                 launch_has_cluster(a) == launch_has_cluster(b) &&
                 shape_equal(launch_cluster(a), launch_cluster(b));
    for (const Axis *axis = axes; equal && axis < axes + axis_count; axis++)
        equal = text_starts_with(axis->name, "cluster") || axis_get(axis, a) == axis_get(axis, b);
    return equal;
}
