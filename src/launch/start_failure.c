/* What it means when a driver does not start, or makes no context. */
#include "launch/codes.h"

/* clang-format off */
static const struct {
    int code;
    const char *advice; /* NULL where nothing need be broken */
} meanings[] = {
    /* No driver or GPU is there, or others have it. */
    {2}, {34}, {46}, {100}, {805}, {806}, {807}, {808}, {809}, {810}, {811},
    {3, "Check dmesg, and that the nvidia and nvidia_uvm modules are loaded"},
    {214, "The GPU's memory has an uncorrectable error: look for its Xid in dmesg, reset the GPU, and test it with DCGM"},
    {304, "A call to the system failed: check the rights to /dev/nvidia*, and a container's limits"},
    {802, "The system is not ready: on a node with NVSwitch, start nvidia-fabricmanager, of the driver's own version"},
    {803, "This libcuda does not suit the kernel driver: take an older copy, such as an image's cuda-compat, off the library path, or reboot after an update"},
    {804, "This libcuda is newer than the kernel driver, which only data-centre GPUs allow: take cuda-compat off the library path"},
    {999, "Check dmesg. If nvidia-smi works, reload the nvidia_uvm module, and check that /dev/nvidia-uvm can be opened"},
};
/* clang-format on */

static const char *advice_on(int64_t code)
{
    FOR_EACH (meaning, meanings, COUNT_OF(meanings))
        if (meaning->code == code)
            return meaning->advice;
    return "Check nvidia-smi and dmesg";
}

bool code_shows_broken_setup(int code)
{
    return advice_on(code) != NULL;
}

char *start_failure_text(const Setup *setup)
{
    const StartFailure *failure = &setup->failure;
    char *text = text_copy(failure->stage == START_DRIVER ? "the driver did not start"
                                                          : "no context could be made");
    if (failure->error == UNKNOWN)
        text_append(&text, ": it crashed or hung");
    else
        text_append(&text, ": error %ld, %s", failure->error, code_message((int)failure->error));
    text_append(&text, ". The libcuda that was loaded is %s, version %s",
                *setup->driver_library ? setup->driver_library : "unknown",
                *setup->user_driver ? setup->user_driver : "unknown");
    if (*setup->kernel_driver)
        text_append(&text, ", and the kernel driver is %s", setup->kernel_driver);
    const char *advice = advice_on(failure->error);
    text_append(&text, ". %s", advice ? advice : advice_on(UNKNOWN));
    return text;
}
