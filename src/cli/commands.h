#pragma once

#include "cli/flag_readers.h"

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

/* `run --baseline`: repeats each device's baseline, saves the results and prints the difference. */
Status baseline_run(const Options *given, const char *default_output);
