/* A group is a row of jobs that can be in flight together, because they need the same settings. */
#pragma once

#include "gpu/context.h"

typedef struct JobGroup {
    Context *context;
    Job *jobs;
    size_t count;
} JobGroup;

/* Applies the settings. If that fails, it sets the cells and returns false. */
bool group_configure(const JobGroup *group);

/* Launches, waits and checks the reports. False if the context is lost. */
bool group_attempt(const JobGroup *group);

/* Puts every setting back and marks the jobs done. False if the worker must be replaced. */
bool group_finish(const JobGroup *group);

/* Runs the channel's remaining jobs. False if this worker must be replaced. */
bool groups_run(Context *context);

/* Launches the jobs as they are, and judges what they wrote. */
bool group_launch_and_check(const JobGroup *group);
