/* Follows each watched call from its entry to its exit. */
#pragma once

#include <cupti.h>

/* For cuptiSubscribe(), with the shared log as its data. */
void callback_on_call(void *shared, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void *data);

/* For cuLogsRegisterCallback(). The driver calls it on the thread whose call is failing. */
void callback_on_log(void *unused, int level, char *message, size_t length);
