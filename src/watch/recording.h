#pragma once

#include "inspect/launch_record.h"
#include "watch/ledger.h"

/* The ledger's launches that worked, and the opt-ins that no launch used. */
LaunchRecord recording_of(const Ledger *ledger, bool program_failed);
