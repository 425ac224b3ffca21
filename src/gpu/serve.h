#pragma once

#include "gpu/channel.h"

/* A worker's whole life: answers each request on the socket with one byte, 1 for success. */
_Noreturn void serve_requests(Channel *channel, int socket);
