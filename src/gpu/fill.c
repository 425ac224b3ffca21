/* Whether every SM holds what is put into its registers and its shared memory. */
#include "gpu/group.h"

#include "kernels/generate.h"

EMBED(fill_template, "kernels/fill.ptx.in");

#define MULTIPLIER 0x9e3779b1U

enum {
    HELD_REGS = 244, /* of a thread's 255; the kernel needs the rest */
    MOST_THREADS = 256,
    TRIES = 4 /* for blocks to land on every SM */
};

/* A word that was wrong, and its place counted from 1; or 0 if all were right. */
typedef struct {
    uint32_t place, got;
} WrongWord;

/* As the kernel addresses it. */
typedef struct {
    uint32_t zero, seed;
    uint32_t pattern[MOST_THREADS + HELD_REGS];
    struct {
        uint64_t was_filled;
        WrongWord regs; /* its place is 256 x the thread, plus the word */
        WrongWord shared;
    } sms[COUNTED_SMS];
} FillBuffer;

static uint32_t pattern_word(uint32_t index, uint32_t seed)
{
    return index * MULTIPLIER ^ seed;
}

static void write_loads(FILE *out, const void *recipe UNUSED)
{
    for (size_t i = 0; i < HELD_REGS; i++)
        fprintf(out, "    ld.volatile.global.u32 %%held%zu, [%%at+%zu];\n", i,
                offsetof(FillBuffer, pattern) + 4 * i);
}

static void write_comparisons(FILE *out, const void *recipe UNUSED)
{
    for (uint32_t i = 0; i < HELD_REGS; i++)
        fprintf(out,
                "    add.u32 %%word, %%index, %u;\n    xor.b32 %%word, %%word, %%seed;\n"
                "    setp.ne.u32 %%bad, %%word, %%held%u;\n"
                "    @%%bad mov.u32 %%wrong, %u;\n    @%%bad mov.u32 %%got, %%held%u;\n",
                i * MULTIPLIER, i, i + 1, i);
}

static Bytes fill_source(const Recipe *recipe)
{
    return kernel_from_template(
        recipe, fill_template,
        (const Blank[]){{"load", .write = write_loads},
                        {"compare", .write = write_comparisons},
                        {"last_sm", phrase("%d", COUNTED_SMS - 1).text},
                        {"sms", phrase("%zu", offsetof(FillBuffer, sms)).text},
                        {0}});
}

static void compare_sm(const JobGroup *group, const FillBuffer *buffer, int sm)
{
    WrongWord regs = buffer->sms[sm].regs;
    WrongWord shared = buffer->sms[sm].shared;
    uint32_t thread = regs.place / 256;
    uint32_t word = regs.place % 256 - 1;
    if (regs.place)
        checked_compare(group, pattern_word(thread + word, buffer->seed), regs.got,
                        "a register of SM %d (thread %u, word %u)", sm, thread, word);
    if (shared.place)
        checked_compare(group, pattern_word(shared.place - 1, buffer->seed), shared.got,
                        "the shared memory of SM %d (byte %u)", sm, 4 * (shared.place - 1));
    /* The kernel saw a difference that its own copy of the word does not show. */
    if (regs.place || shared.place)
        checked_compare(group, 0, 1, "a comparison on SM %d", sm);
}

/* Returns on how many SMs the pattern was held. */
static int64_t hold_pattern(const JobGroup *group, const Launch *launch, uint32_t seed,
                            int64_t sm_count)
{
    AUTO_FREE FillBuffer *buffer = memory_zeroed(1, sizeof *buffer);
    buffer->seed = seed;
    for (uint32_t i = 0; i < COUNT_OF(buffer->pattern); i++)
        buffer->pattern[i] = pattern_word(i, seed);
    int64_t filled = 0;
    for (int attempt = 0; attempt < TRIES && filled < sm_count; attempt++) {
        if (!checked_launch(group, launch, seed, buffer, sizeof *buffer))
            break;
        filled = 0;
        for (int sm = 0; sm < COUNTED_SMS; sm++) {
            filled += buffer->sms[sm].was_filled != 0;
            compare_sm(group, buffer, sm);
        }
    }
    return filled;
}

static void check_fill(const JobGroup *group)
{
    const int64_t *limit = group->context->model.limits.of;
    const Resources *kernel = &group->context->kernels[group->jobs->slot].measures;
    int64_t sm_count = number_or(limit[LIMIT_SM_COUNT], COUNTED_SMS);
    Launch launch = group->jobs->launch;
    launch.block.x = number_min(kernel->max_threads, MOST_THREADS);
    launch.grid.x = 2 * number_min(sm_count, COUNTED_SMS);
    launch.dynamic_shared_bytes = context_most_dynamic_bytes(group->context, kernel);
    checked_call(group, "opting in to shared memory",
                 api_set_attribute(&group->context->kernels[group->jobs->slot],
                                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   (int)launch.dynamic_shared_bytes));

    /* With its complement, every bit is held both as 0 and as 1. */
    const uint32_t seed = 0x5a3c96e1;
    int64_t filled = number_min(hold_pattern(group, &launch, seed, sm_count),
                                hold_pattern(group, &launch, ~seed, sm_count));
    checked_compare(group, true, filled > 0, "whether any block ran");
    int64_t regs = launch.block.x * (HELD_REGS - kernel->local_bytes / 4);
    bool is_whole = filled >= limit[LIMIT_SM_COUNT] || device_is_shared(&group->context->device);
    checked_conclude(group, is_whole ? (Cell){OUTCOME_PASS} : cell_skipped(REMARK_SMS_MISSED),
                     "%ld of %ld SMs, each with %ld%% of its registers and %ld%% of its shared "
                     "memory (%ld bytes)",
                     filled, sm_count, 100 * regs / limit[LIMIT_SM_REGS],
                     100 * launch.dynamic_shared_bytes / limit[LIMIT_SM_SHARED],
                     launch.dynamic_shared_bytes);
}

EXPERIMENT(300, "fill", "Patterns in registers and shared memory", .check = check_fill,
           .source = fill_source);
