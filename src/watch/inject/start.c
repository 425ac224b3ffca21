/* The library's one entry, which the driver calls from cuInit(). */
#include "gpu/driver.h"
#include "watch/inject/callback.h"
#include "watch/inject/record.h"

#include <dlfcn.h>

#define FIND(library, name) ((__typeof__(name) *)dlsym(library, #name))

/* A CUPTI that is newer than the driver does not start. One that the program has loaded is shared,
 * and else the copy beside this library is taken. */
static void *open_cupti(Error *error)
{
    int version = CUDA_VERSION;
    driver.cuDriverGetVersion(&version);
    int major = (int)number_min(version, CUDA_VERSION) / 1000;
    void *cupti = dlopen(phrase("libcupti.so.%d", major).text, RTLD_NOW);
    if (!cupti)
        error_set(error, ERROR_UNAVAILABLE,
                  "CUPTI %d is missing (%s); put its folder on LD_LIBRARY_PATH", major, dlerror());
    return cupti;
}

static bool subscribe(void *cupti, Ledger *ledger, Error *error)
{
    __typeof__(cuptiSubscribe) *add_subscriber = FIND(cupti, cuptiSubscribe);
    __typeof__(cuptiEnableCallback) *enable = FIND(cupti, cuptiEnableCallback);
    if (!add_subscriber || !enable)
        return FAIL_UNAVAILABLE(error, "CUPTI lacks its callback functions");
    CUpti_SubscriberHandle subscriber;
    CUptiResult status = add_subscriber(&subscriber, callback_on_call, ledger);
    if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return FAIL_UNAVAILABLE(error, "another profiler is attached, and CUPTI serves only one");
    if (status != CUPTI_SUCCESS)
        return FAIL_UNAVAILABLE(error, "CUPTI did not start (its error %d)", status);
    /* An older CUPTI refuses the calls that it does not know, which its driver lacks too. */
    for (size_t i = 0; i < watched_call_count; i++)
        enable(1, subscriber, watched_calls[i].domain, watched_calls[i].id);
    enable(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction);
    enable(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLibraryGetKernel);
    return true;
}

__attribute__((visibility("default"))) int InitializeInjection(void);

/* Always reports success, so that the program runs whether or not it can be watched. */
int InitializeInjection(void)
{
    static atomic_bool started;
    Ledger *ledger = atomic_exchange(&started, true) ? NULL : ledger_join();
    if (!ledger)
        return 1;
    ledger->loads++;
    record_prepare();
    Error error = {0};
    void *cupti = driver_load(&error) ? open_cupti(&error) : NULL;
    void *registration;
    if (!cupti || !subscribe(cupti, ledger, &error))
        ledger_note_trouble(ledger, error.message);
    else if (driver.logs_register)
        driver.logs_register(callback_on_log, NULL, &registration);
    return 1;
}
