/* The value of one flag, checked and put in the options. */
#pragma once

#include "cli/options.h"

/* False if the key is no flag's. A bad value sets the error. */
bool flag_take(const Subcommand *command, int key, const char *argument, Options *options,
               Error *error);

/* "ascii|json". */
Phrase flag_format_list(unsigned formats);
