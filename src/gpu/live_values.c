/* A kernel that computes with --live-values, and the same sums on the host. */
#include "gpu/group.h"

#include "kernels/generate.h"

EMBED(live_template, "kernels/live_values.ptx.in");

#define GOLDEN 0x9e3779b1U
#define MURMUR 0x85ebca6bU
#define SEED 0x5eed1e57U /* its two lowest bits are the number of rounds */

enum {
    BLOCK_KINDS = 4 /* later blocks repeat these, so that the host has little to compute */
};

/* The values take these steps in turn, each with the one before it as the carry. */
static const char *const steps[] = {
    "    mad.lo.u32 %live#, %live#, 0x9e3779b1, %carry;\n",
    "    shf.l.wrap.b32 %a, %live#, %live#, 7;\n    xor.b32 %live#, %a, %carry;\n",
    "    mad.hi.u32 %live#, %carry, 0x85ebca6b, %live#;\n",
    ("    shf.r.wrap.b32 %x, %live#, 0x7f, 9;\n    shf.r.wrap.b32 %y, %carry, 0x7f, 9;\n"
     "    fma.rn.f32 %x, %x, %y, %x;\n    add.u32 %live#, %live#, %x;\n"),
};

/* From 1 up to 2. */
static float unit_float(uint32_t bits)
{
    float value;
    memcpy(&value, &(uint32_t){0x3f800000 | bits >> 9}, sizeof value);
    return value;
}

static uint32_t take_step(size_t step, uint32_t value, uint32_t carry)
{
    float product = fmaf(unit_float(value), unit_float(carry), unit_float(value));
    uint32_t product_bits;
    memcpy(&product_bits, &product, sizeof product);
    const uint32_t results[COUNT_OF(steps)] = {
        value * GOLDEN + carry,
        (value << 7 | value >> 25) ^ carry,
        value + (uint32_t)((uint64_t)carry * MURMUR >> 32),
        value + product_bits,
    };
    return results[step % COUNT_OF(steps)];
}

static uint32_t blend(uint32_t first, uint32_t second)
{
    float quotient = unit_float(first) / unit_float(second);
    double wide = fma((double)sqrtf(quotient), (double)unit_float(first), (double)quotient);
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    return first + (uint32_t)(bits ^ bits >> 32);
}

/* One thread's round, up to where the threads meet. */
static uint32_t mix(uint32_t *values, size_t count, uint32_t carry)
{
    for (size_t i = 0; i < count; i++)
        carry = values[i] = take_step(i, values[i], carry);
    carry = blend(carry, values[0]);
    for (uint32_t left = carry & 3; left > 0; left--)
        carry = carry * 5 + left;
    return carry;
}

/* Gives each thread's result in `carries`. */
static void compute_block(uint32_t kind, size_t threads, size_t count, uint32_t *carries)
{
    AUTO_FREE uint32_t *values = memory_zeroed(threads * count, sizeof *values);
    AUTO_FREE uint32_t *slots = memory_zeroed(threads, sizeof *slots);
    for (uint32_t thread = 0; thread < threads; thread++) {
        carries[thread] = (kind * 1024 + thread) * MURMUR + SEED;
        for (uint32_t i = 0; i < count; i++)
            values[thread * count + i] = carries[thread] ^ (i + 1) * GOLDEN;
    }
    uint32_t total = 0;
    for (uint32_t round = 0; round < (SEED & 3); round++) {
        for (size_t thread = 0; thread < threads; thread++)
            total += slots[thread] = mix(values + thread * count, count, carries[thread]);
        for (size_t thread = 0; thread < threads; thread++) {
            bool ends_warp = (thread + 1) % WARP_THREADS == 0 || thread + 1 == threads;
            size_t next_lane = ends_warp ? thread - thread % WARP_THREADS : thread + 1;
            carries[thread] = slots[next_lane] + (slots[threads - 1 - thread] ^ total);
        }
    }
    for (size_t i = 0; i < threads * count; i++)
        carries[i / count] = carries[i / count] * 31 + values[i];
}

static size_t count_of(const void *recipe)
{
    return (size_t)((const Recipe *)recipe)->needs.live_values;
}

static void write_beginning(FILE *out, const void *recipe)
{
    for (uint32_t i = 0; i < count_of(recipe); i++)
        fprintf(out, "    xor.b32 %%live%u, %%carry, %u;\n", i, (i + 1) * GOLDEN);
}

static void write_steps(FILE *out, const void *recipe)
{
    for (size_t i = 0; i < count_of(recipe); i++) {
        AUTO_FREE char *step = text_replace(steps[i % COUNT_OF(steps)], "#", phrase("%zu", i).text);
        fprintf(out, "%s    mov.u32 %%carry, %%live%zu;\n", step, i);
    }
}

static void write_sum(FILE *out, const void *recipe)
{
    for (size_t i = 0; i < count_of(recipe); i++)
        fprintf(out, "    mad.lo.u32 %%carry, %%carry, 31, %%live%zu;\n", i);
}

/* Sets `place` to the linear index, and `size` to the product of the sides. */
static char *linear_index_text(const char *index, const char *place, const char *size)
{
    char *text = text_format("    mov.u32 %s, 0;\n    mov.u32 %s, 1;\n", place, size);
    for (const char *axis = "xyz"; *axis; axis++)
        text_append(&text,
                    "    mov.u32 %%a, %%%s.%c;\n    mad.lo.u32 %s, %%a, %s, %s;\n"
                    "    mov.u32 %%a, %%n%s.%c;\n    mul.lo.u32 %s, %s, %%a;\n",
                    index, *axis, place, size, place, index, *axis, size, size);
    return text;
}

static Bytes live_source(const Recipe *recipe)
{
    AUTO_FREE char *find_thread = linear_index_text("tid", "%thread", "%threads");
    AUTO_FREE char *find_block = linear_index_text("ctaid", "%number", "%b");
    return kernel_from_template(
        recipe, live_template,
        (const Blank[]){{"count", phrase("%zu", count_of(recipe)).text},
                        {"shared_bytes", phrase("%d", COMPUTING_SHARED_BYTES).text},
                        {"last_kind", phrase("%d", BLOCK_KINDS - 1).text},
                        {"find_thread", find_thread},
                        {"find_block", find_block},
                        {"begin", .write = write_beginning},
                        {"mix", .write = write_steps},
                        {"sum", .write = write_sum},
                        {0}});
}

/* The kernel writes the sum of all results, and then each thread's. */
static void check_results(const JobGroup *group)
{
    const Launch *launch = &group->jobs->launch;
    Launch run = launch_as_run(launch);
    size_t threads = (size_t)shape_volume(run.block);
    size_t blocks = (size_t)shape_volume(run.grid);
    AUTO_FREE uint32_t *results = memory_zeroed(1 + blocks * threads, sizeof *results);
    if (!checked_launch(group, launch, SEED, results, (1 + blocks * threads) * sizeof *results))
        return;
    AUTO_FREE uint32_t *expected = memory_zeroed(BLOCK_KINDS * threads, sizeof *expected);
    for (uint32_t kind = 0; kind < BLOCK_KINDS && kind < blocks; kind++)
        compute_block(kind, threads, (size_t)launch->kernel.live_values, expected + kind * threads);
    uint32_t total = 0;
    for (size_t i = 0; i < blocks * threads; i++) {
        uint32_t right = expected[i % (BLOCK_KINDS * threads)];
        total += right;
        if (results[1 + i] != right)
            checked_compare(group, right, results[1 + i], "the result of thread %zu of block %zu",
                            i % threads, i / threads);
    }
    checked_compare(group, total, *results, "the atomic sum of all threads' results");
}

EXPERIMENT(310, "live-values", "Computing with live values", .check = check_results,
           .source = live_source, .takes_live_values = true, .takes_launch = true);
