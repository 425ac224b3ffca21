/* The library's one entry, which the driver calls from cuInit(). */
#include "gpu/driver.h"
#include "watch/inject/callback.h"
#include "watch/inject/failures.h"
#include "watch/inject/python.h"
#include "watch/inject/stack.h"
#include "watch/inject/subscribe.h"

__attribute__((visibility("default"))) int InitializeInjection(void);

/* Always reports success, so that the program runs whether or not it can be watched. */
int InitializeInjection(void)
{
    static atomic_bool started;
    Ledger *ledger = atomic_exchange(&started, true) ? NULL : ledger_join();
    if (!ledger)
        return 1;
    ledger->loads++;
    failures_prepare();
    python_prepare();
    stack_prepare();
    Error error = {0};

    void *registration;
    if (!driver_load(&error) || !subscribe_to_calls(ledger, &error))
        ledger_note_trouble(ledger, error.message);
    else if (driver.logs_register)
        driver.logs_register(callback_on_log, NULL, &registration);
    return 1;
}
