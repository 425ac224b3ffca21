#include "tests/watch/cupti.h"

#include <stdbool.h>
#include <stdlib.h>

static CUpti_CallbackFunc subscribed;
static void *subscriber_data;
static bool enabled[CUPTI_CB_DOMAIN_SIZE][1024];

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    if (getenv("TEST_CUPTI_KNOWS_NO_GPU"))
        return CUPTI_ERROR_INVALID_DEVICE;
    if (subscribed)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    *subscriber = (CUpti_SubscriberHandle)enabled;
    subscribed = callback;
    subscriber_data = userdata;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    (void)subscriber;
    enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

void test_cupti_fire(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                     const CUpti_CallbackData *data)
{
    if (enabled[domain][id])
        subscribed(subscriber_data, domain, id, data);
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result == CUPTI_ERROR_INVALID_DEVICE ? "CUPTI_ERROR_INVALID_DEVICE" : "another";
    return CUPTI_SUCCESS;
}
