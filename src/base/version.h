#pragma once

#define SHMOO_VERSION "0.1.0"
