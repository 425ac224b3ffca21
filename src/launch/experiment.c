#include "launch/experiment.h"

#include <stddef.h>

#define EXPERIMENT_NAME(id, name, ...) name,
const char *const experiment_names[EXPERIMENT_COUNT + 1] = {"none",
                                                            EXPERIMENTS(EXPERIMENT_NAME) NULL};

#define EXPERIMENT_ROW(id, name, title, method, ...) {title, __VA_ARGS__},
const Experiment experiments[EXPERIMENT_COUNT] = {{"", .attribute = ""},
                                                  EXPERIMENTS(EXPERIMENT_ROW)};
