#include "watch/recording.h"

#include "base/memory.h"
#include "watch/launch_of.h"

static RecordedLaunch recorded_of(const Success *success, const LaunchTally *tally)
{
    Setup setup = setup_blank();
    setup.device = success->device;
    Model model = model_for_setup(&setup);
    Launch launch = launch_of_call(&success->asked, &success->resources, "", &model);
    launch.grid = (Shape){tally->largest_grid[0], tally->largest_grid[1], tally->largest_grid[2]};
    bool is_the_most =
        launch.optin_bytes != UNKNOWN && launch.optin_bytes + launch.kernel.static_shared_bytes ==
                                             model.limits.of[LIMIT_OPTIN_SHARED];
    return (RecordedLaunch){text_copy(success->kernel),
                            text_copy(success->module),
                            text_copy(success->caller),
                            text_copy(success->device.name),
                            launch_record_module_bytes(success->module),
                            success->device.capability,
                            launch,
                            is_the_most,
                            tally->count};
}

LaunchRecord recording_of(const Ledger *ledger)
{
    LaunchRecord record = {.unrecorded = ledger->unrecorded,
                           .unwatched_processes = ledger->troubles};
    for (size_t i = 0; i < ledger->success_count && i < LEDGER_SUCCESS_LIMIT; i++)
        if (ledger->tallies[i].key && ledger->tallies[i].count)
            *ARRAY_PUSH(record.list, record.count) =
                recorded_of(&ledger->successes[i], &ledger->tallies[i]);
    return record;
}
