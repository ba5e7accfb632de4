/* A seeded property test. The real policy, state machine and fallback run in a model of a machine,
 * in which events come in any order. Every load fails there, so each plan comes from the fallback.
 */

#include "daemon/policy.h"
#include "support.h"

enum { RUNS = 300, EVENTS_PER_RUN = 60, REQUEST_BITS = 11, CALLS_TO_SETTLE = 20 };

static const char user_data[] = "Content-Type: multipart/mixed; boundary=b\n\n"
                                "--b\n\n[settings.kubernetes]\nstandalone-mode = true\n"
                                "--b\n\n#!/bin/sh\ntrue\n--b--\n";

static const UnitState running = {"active", "running"}, failed = {"failed", "failed"};

typedef struct {
    NodeState node;
    Policy policy;
    UnitState real[PROGRAM_COUNT]; /* what systemd has, whether or not it can be asked */
    bool is_connected, scripts_have_ended, is_in_pool;
    /* By the count of events: when each bit was last requested, and when the last call began that
     * has carried it out. */
    unsigned now, call_began, requested_at[REQUEST_BITS], served_at[REQUEST_BITS];
} World;

/* What the run has been through, to show that the properties were put to the test. */
static unsigned times_ready, times_held, times_requested_in_flight;

static void deliver(World *world, SupervisorEvent event) {
    SupervisorState *supervisor = &world->node.supervisor.state;
    SupervisorTransition next = supervisor_next(*supervisor, event);
    *supervisor = next.state;
    if (next.call != CALL_NONE && next.call != CALL_RUN_HOST_UNIT)
        world->call_began = ++world->now;
    if (next.call == CALL_RUN_HOST_UNIT || next.call == CALL_QUEUE_KUBELET)
        assert_int_equal(world->node.load.config->plan->hold, HOLD_NONE);
    if (next.call == CALL_QUEUE_KUBELET)
        assert_false(supervisor->requested & (ACTION_RELOAD_SYSTEMD | ACTION_PREPARE_HOST));
}

/* As daemon.c does it. */
static void update(World *world, bool is_new_config) {
    NodeState *node = &world->node;
    for (Unit unit = 0; unit < PROGRAM_COUNT; unit++)
        node->supervisor.units[unit] = world->is_connected ? world->real[unit] : (UnitState){0};
    world->policy = policy_decide(node);
    SupervisorInput input = policy_for_supervisor(node, &world->policy, is_new_config);
    node->load.actions = node->files.actions = 0;
    times_requested_in_flight += (input.requests & node->supervisor.state.in_flight) != 0;
    for (unsigned bit = 0; bit < REQUEST_BITS; bit++)
        world->requested_at[bit] =
            input.requests & 1U << bit ? ++world->now : world->requested_at[bit];
    if (input.requests || input.may_start != node->supervisor.state.may_start)
        deliver(world, (SupervisorEvent){EVENT_REQUEST, input.requests, input.may_start,
                                         input.holds_kubelet});
    world->policy = policy_decide(node);
}

static void check_invariants(const World *world) {
    if (world->policy.phase == PHASE_READY) {
        times_ready++;
        assert_true(world->is_connected);
        assert_true(unit_is_running(&world->real[UNIT_CONTAINERD]));
        assert_true(unit_is_running(&world->real[UNIT_KUBELET]));
    }
    times_held += world->policy.phase == PHASE_WAITING;
    for (unsigned bit = 0; bit < REQUEST_BITS; bit++) {
        if (world->requested_at[bit] > world->served_at[bit])
            assert_true(supervisor_pending(&world->node.supervisor.state) & 1U << bit);
    }
}

static void plan_again(World *world) {
    static const LoadOptions options = {"/nonexistent", .manages_units = true};
    LoadRequest request = {&options, ARENA_NEW(arena, LoadCache),
                           .scripts_have_ended = world->scripts_have_ended,
                           .lifecycle = world->is_in_pool ? "Warmed:Running" : "InService",
                           .current = world->node.load.config};
    const Config *config = world->node.load.config = config_from_record(arena, &request, NULL);
    assert_true(config->plan->is_complete);
    assert_int_equal(config->plan->hold == HOLD_NONE,
                     world->scripts_have_ended && !world->is_in_pool);
    if (world->scripts_have_ended)
        world->node.scripts.progress = SCRIPTS_ENDED;
    update(world, true);
}

static void answer_call(World *world) {
    const SupervisorState *supervisor = &world->node.supervisor.state;
    if (supervisor->call == CALL_NONE)
        return;
    world->is_connected = true;
    if (supervisor->call == CALL_QUEUE_CONTAINERD || supervisor->call == CALL_QUEUE_KUBELET)
        world->real[supervisor->call == CALL_QUEUE_KUBELET ? UNIT_KUBELET : UNIT_CONTAINERD] =
            running;
    for (unsigned bit = 0; bit < REQUEST_BITS && supervisor->call != CALL_AWAIT_HOST_UNIT; bit++)
        world->served_at[bit] =
            supervisor->in_flight & 1U << bit ? world->call_began : world->served_at[bit];
    deliver(world, (SupervisorEvent){EVENT_DONE});
}

static void random_event(World *world) {
    NodeState *node = &world->node;
    unsigned choice = random_below(24);
    if (choice < 3) {
        *(choice ? &node->load.actions : &node->files.actions) = 1U << random_below(5);
    } else if (choice == 3) {
        world->real[random_below(PROGRAM_COUNT)] = random_below(2) ? failed : running;
    } else if (choice == 4) {
        world->is_connected &= random_below(2);
        deliver(world, (SupervisorEvent){EVENT_FAILED});
    } else if (choice < 8 && node->supervisor.state.call == CALL_RUN_HOST_UNIT) {
        deliver(world, (SupervisorEvent){EVENT_HOST_UNIT_FAILED});
    } else if (choice == 8 || choice == 9) {
        world->scripts_have_ended |= random_below(2);
        world->is_in_pool = !random_below(3);
        plan_again(world);
    } else if (choice < 13) {
        /* The policy must not rely on the joiner being up to date. */
        node->join.state = random_below(2) ? JOIN_READY : (JoinState)random_below(JOIN_STATE_COUNT);
    } else {
        answer_call(world);
    }
    update(world, false);
}

static void boot(World *world) {
    Config *first = config_new(arena, "");
    first->record.facts = facts_example(arena);
    VECTOR_PUSH(arena, &first->record.inputs, {INPUT_USER_DATA, "input", bytes_of(user_data)});
    *world =
        (World){.node = {true, .load.config = first, .supervisor.state = SUPERVISOR_INITIAL_STATE},
                .real = {failed, failed},
                .is_in_pool = random_below(2)};
    plan_again(world);
}

TEST(ready_is_true_no_request_is_lost_and_every_hold_ends_with_its_cause) {
    for (int run = 0; run < RUNS; run++) {
        World world;
        boot(&world);
        for (int event = 0; event < EVENTS_PER_RUN; event++) {
            random_event(&world);
            check_invariants(&world);
        }

        /* Now every cause goes, and systemd behaves. */
        world.scripts_have_ended = true;
        world.is_in_pool = false;
        world.node.join.state = JOIN_READY;
        plan_again(&world);
        for (int call = 0; call < CALLS_TO_SETTLE; call++) {
            answer_call(&world);
            update(&world, false);
            check_invariants(&world);
        }
        assert_int_equal(world.node.supervisor.state.step, SUPERVISOR_IDLE);
        assert_int_equal(supervisor_pending(&world.node.supervisor.state), 0);
        assert_int_equal(world.policy.phase, PHASE_READY);
    }
    assert_true(times_ready > RUNS * CALLS_TO_SETTLE && times_held > RUNS &&
                times_requested_in_flight > RUNS / 2);
}

RUN_TESTS(CASE(ready_is_true_no_request_is_lost_and_every_hold_ends_with_its_cause))
