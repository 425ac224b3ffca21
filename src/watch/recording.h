#pragma once

#include "inspect/launch_record.h"
#include "watch/shared_log.h"

/* The shared log's launches that worked, and the opt-ins that no launch used. */
LaunchRecord recording_of(const SharedLog *shared, bool program_failed);
