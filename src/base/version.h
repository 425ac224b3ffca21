#pragma once

#define SHMOO_VERSION "0.2.0"
