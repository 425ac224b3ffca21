/* Finds a CUPTI that works with this driver and GPU, and asks it for the watched calls. */
#pragma once

#include "watch/ledger.h"

bool subscribe_to_calls(Ledger *ledger, Error *error);
