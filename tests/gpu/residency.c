/* Counting blocks and SMs. */
#include "gpu/driver.h"
#include "gpu/group.h"
#include "kernels/generate.h"
#include "tests/support/support.h"

#include <dlfcn.h>

#define FUNCTION(name) ((__typeof__(name) *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

TEST(shuffled_counts_are_the_predicted_ones)
{
    EXPECT_EXIT(0, "shmoo run residency --shuffle 3 -o run.json");
    Results results = load_results("run.json");
    ck_assert_uint_gt(expect_residency_matches(&results), 6000);
    results_release(&results);
}

/* Returns how many SMs the stream's context really got. */
static unsigned make_green_stream(unsigned sms, CUstream *stream)
{
    CUdevResource whole;
    CUdevResource part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    ck_assert_int_eq(FUNCTION(cuDeviceGetDevResource)(0, &whole, CU_DEV_RESOURCE_TYPE_SM), 0);
    ck_assert_int_eq(
        FUNCTION(cuDevSmResourceSplitByCount)(&part, &(unsigned){1}, &whole, NULL, 0, sms), 0);
    ck_assert_int_eq(FUNCTION(cuDevResourceGenerateDesc)(&description, &part, 1), 0);
    ck_assert_int_eq(
        FUNCTION(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM), 0);
    ck_assert_int_eq(FUNCTION(cuGreenCtxStreamCreate)(stream, green, CU_STREAM_NON_BLOCKING, 0), 0);
    return part.sm.smCount;
}

static const unsigned shares[] = {8, 60};

TEST_EACH(a_green_contexts_sms_are_counted, COUNT_OF(shares))
{
    Channel *channel = memory_zeroed(1, sizeof *channel);
    static Context context;
    context.channel = channel;
    channel->selector[0] = '0';
    channel->api = API_DRIVER;
    ck_assert_msg(context_open(&context, &channel->error), "%s", channel->error.message);
    unsigned sms = make_green_stream(shares[_i], &context.lanes->stream);

    Launch launch = launch_from("--block 32 --ptx-isa 7.8");
    Bytes source = kernel_generate(&(Recipe){launch.kernel, context.device.capability});
    memcpy(channel->image, source.data, source.size + 1);
    channel->load = (Load){.api = API_DRIVER, .image_bytes = source.size, .jit_max_regs = UNKNOWN};
    ck_assert(context_load(&context, &channel->error) && !channel->load.error);
    channel->jobs[0] = (Job){launch, .cell = {OUTCOME_PASS}};
    channel->job_count = 1;
    channel->quantity = quantity_named("sms-used");
    ck_assert(groups_run(&context));
    ck_assert_int_eq((int)channel->jobs->sample.value, sms);
    ck_assert(sms >= shares[_i] && sample_falls_short(channel->jobs->sample));
    free(source.data);
    free(channel);
}
