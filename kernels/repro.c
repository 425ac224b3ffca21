#include "kernels/repro.h"

#include "base/template.h"
#include "kernels/generate.h"
#include "kernels/report.h"
#include "kernels/target.h"
#include "launch/axis.h"
#include "launch/cell.h"
#include "model/documented.h"
#include "model/occupancy.h"

EMBED(repro_template, "kernels/repro.cu.in");

enum {
    SEED = 0x5ca1ab1f,
    OLDEST_CAPABILITY = 50
};

static Phrase dimensions_text(Shape shape)
{
    return phrase("%ldu, %ldu, %ldu", shape.x, shape.y, shape.z);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static Phrase expected_text(const Launch *launch, int64_t capability)
{
    Report report = report_expected(launch, report_token(SEED, launch),
                                    kernel_target(capability, launch->kernel.ptx_isa));
    uint32_t words[sizeof report / sizeof(uint32_t)];
    memcpy(words, &report, sizeof report);
    Phrase text = {""};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text = phrase("%s%s%u", text.text, i ? ", " : "", words[i]);
    return text;
}

static bool check_possible(const Launch *launch, const Setup *setup, Error *error)
{
    if (setup->device.capability < OLDEST_CAPABILITY)
        return FAIL_INPUT(
            error, "no current toolkit compiles for a GPU older than compute capability 5.0");
    if (!kernel_can_generate(&launch->kernel))
        return FAIL_INPUT(error, "%s", remark_texts[REMARK_UNBUILDABLE]);
    if (!kernel_is_supported(&launch->kernel, setup->device.capability, INT64_MAX))
        return FAIL_INPUT(
            error,
            "such a kernel needs compute capability 9.0 or later; name its GPU with --model");
    if (!launch_is_expressible(launch, setup->api == API_RUNTIME))
        return FAIL_INPUT(error, "%s", remark_texts[REMARK_INEXPRESSIBLE]);
    return !kernel_is_sample(&launch->kernel) || setup->route == ROUTE_NVCC ||
           FAIL_INPUT(error, "the sample kernel needs --compiler nvcc");
}

bool repro_source(const Launch *asked, const Setup *setup, Bytes *source, Error *error)
{
    Model model = model_for_setup(setup);
    Launch launch = *asked;
    launch_round_up(&launch);
    kernel_choose_isa(&launch.kernel, model.ptx_isa);
    if (!check_possible(&launch, setup, error))
        return false;

    model.limits.of[LIMIT_SM_COUNT] = 1;
    AUTO_FREE Bytes kernel = kernel_generate(
        &(Recipe){launch.kernel, model.capability, kernel_spare_regs(model.capability, 0)});
    AUTO_FREE char *command = repro_command(asked, setup, setup->api);
    *source = template_text(
        repro_template,
        (const Blank[]){
            {"build_line", REPRO_BUILD_LINE},
            {"command", command},
            {"grid", dimensions_text(launch.grid).text},
            {"block", dimensions_text(launch.block).text},
            {"cluster", dimensions_text(launch_cluster(&launch)).text},
            {"clustered", truth(launch_has_cluster(&launch))},
            {"nodes",
             value_text(launch_is_graph(&launch) ? launch_node_count(&launch) : 0, UNIT_COUNT)
                 .text},
            {"nonportable", truth(launch.nonportable)},
            {"cooperative", truth(launch.cooperative)},
            {"dynamic", value_text(launch.dynamic_shared_bytes, UNIT_BYTES).text},
            {"carveout", value_text(launch.carveout_percent, UNIT_COUNT).text},
            {"optin", value_text(launch.optin_bytes, UNIT_BYTES).text},
            {"free", value_text(launch.free_memory_bytes, UNIT_BYTES).text},
            {"parameter_bytes", phrase("%zu", report_parameter_bytes(&launch.kernel)).text},
            {"runtime", truth(setup->api == API_RUNTIME)},
            {"nvcc", truth(setup->route == ROUTE_NVCC)},
            {"seconds", phrase("%g", (double)occupancy_duration_ns(&model, &launch) / 1e9).text},
            {"token", phrase("%#x", report_token(SEED, &launch)).text},
            {"expected", expected_text(&launch, model.capability).text},
            {"file", kernel_is_sample(&launch.kernel) ? "kernel.cu" : "kernel.ptx"},
            {"suffix", launch.kernel.arch_specific ? "a" : ""},
            {"option", kernel_nvcc_option(&launch.kernel).text},
            {"kernel", kernel.data},
            {0},
        },
        NULL);

    return true;
}

/* The host's side of its check is part of shmoo, so a sweep of one cell shows it again. */
static char *computing_command(Launch launch, const Setup *setup)
{
    int64_t count = launch.kernel.live_values;
    launch_take_build(&launch, NO_BUILD);
    launch.kernel.live_values = UNKNOWN;
    AUTO_FREE char *flags = flags_text(&launch);
    return text_format("shmoo sweep -x live-values=%ld %s%s--compiler %s", count, flags,
                       *flags ? " " : "", route_names[setup->checked_route]);
}

char *repro_command(const Launch *launch, const Setup *setup, Api api)
{
    if (launch_computes(launch))
        return computing_command(*launch, setup);
    Launch whole = *launch;
    if (whole.kernel.ptx_isa == UNKNOWN && setup->ptx_isa != kernel_default_isa(INT32_MAX))
        whole.kernel.ptx_isa = setup->ptx_isa;
    AUTO_FREE char *flags = flags_text(&whole);
    return text_format(
        "shmoo repro %s%s--model %s%s%s", flags, *flags ? " " : "",
        value_text(documented_nearest(setup->device.capability)->capability, UNIT_VERSION).text,
        api == API_DRIVER ? " --api driver" : "",
        setup->route == ROUTE_JIT ? " --compiler jit" : "");
}
