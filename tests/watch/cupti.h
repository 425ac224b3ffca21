/* A stand-in for CUPTI's callbacks, which its user fires by hand. */
#pragma once

#include <cupti.h>

void test_cupti_fire(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                     const CUpti_CallbackData *data);
