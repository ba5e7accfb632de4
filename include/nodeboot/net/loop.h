/* The one event loop, and timers on it. Everything here ends with the arena that it was made in,
 * and a callback may free that arena. */
#pragma once

#include "nodeboot/base/arena.h"
#include "nodeboot/base/error.h"

typedef struct Loop Loop;
typedef struct Timer Timer;
struct sd_event;

typedef void Callback(void *owner);

int loop_new(Arena *arena, Loop **ret_loop, Error *error);
struct sd_event *loop_event(const Loop *loop);
/* Runs until `*done` is true. */
int loop_run_until(Loop *loop, const bool *done, Error *error);

Timer *timer_new(Loop *loop, Arena *arena, Callback *fire, void *owner);
/* Fires once. Starting a running timer moves it. */
void timer_start(Timer *timer, uint64_t delay_usec);
void timer_stop(Timer *timer);

uint64_t now_monotonic_usec(void);
uint64_t now_realtime_usec(void);
/* The timeline's clock, which starts with the kernel. */
int64_t now_since_boot_msec(void);
/* A random time, from 0 to the limit. */
uint64_t jitter_usec(uint64_t limit_usec);
/* Doubles from `first_usec` with each failure up to `limit_usec`, less a random part of up to half,
 * so that a fleet does not retry in step. */
uint64_t backoff_usec(unsigned failures, uint64_t first_usec, uint64_t limit_usec);
