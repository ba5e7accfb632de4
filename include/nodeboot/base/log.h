/* One line per message on standard error, with its priority where that is the journal. */
#pragma once

#include <stdbool.h>
#include <syslog.h>

#include "nodeboot/base/macros.h"

bool log_is_journal(void);
/* Without this, lines of the priority LOG_DEBUG are dropped. */
void log_enable_debug(void);
bool log_shows_debug(void);
void log_line(int priority, const char *format, ...) PRINTF_LIKE(2);

#define log_error(...) log_line(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)
#define log_debug(...) log_line(LOG_DEBUG, __VA_ARGS__)
