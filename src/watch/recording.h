#pragma once

#include "audit/launch_record.h"
#include "watch/ledger.h"

/* The ledger's launches that worked. */
LaunchRecord recording_of(const Ledger *ledger);
