#pragma once

#include "cli/options.h"

extern const Subcommand run_command;
extern const Subcommand sweep_command;
extern const Subcommand plot_command;
extern const Subcommand list_command;
