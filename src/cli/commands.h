#pragma once

#include "cli/options.h"
#include "diff/comparison.h"

extern const Subcommand run_command;
extern const Subcommand sweep_command;
extern const Subcommand plot_command;
extern const Subcommand verify_command;
extern const Subcommand diff_command;
extern const Subcommand explain_command;
extern const Subcommand repro_subcommand;
extern const Subcommand audit_command;
extern const Subcommand watch_command;
extern const Subcommand list_command;

/* A comparison with the settings and waivers of the flags. Release it either way. */
bool diff_begin(Comparison *comparison, const char *title, const Options *options, Error *error);

/* `run --baseline`: repeats each device's baseline, saves the results and prints the difference. */
Status baseline_run(const Options *given, const char *default_output);
