// A broad phase's events, standing pairs and queries against brute force, over frames of random edits.
#include "check.h"

// Enough bodies for the first update to search the whole scene on the chosen back end.
enum { BODIES = 160, FRAMES = 6 };

// Ids need all 64 bits.
#define FIRST_ID (UINT64_C(1) << 40)

typedef struct {
    cellide_body_handle handle;
    cellide_shape shape;
    cellide_filter filter;
    bool is_static;
    bool is_seen;
} Body;

typedef struct {
    cellide_broad_phase *phase;
    cellide_domain domain;
    Body bodies[BODIES];
    // The pairs according to the events so far.
    bool is_paired[BODIES][BODIES];
    bool is_visited[BODIES][BODIES];
} Scene;

static void edit(Scene *scene, size_t index) {
    Body *body = &scene->bodies[index];
    if (!body->handle) {
        *body = (Body){.shape = random_shape(CELLIDE_KIND_POINT + random_below(3))};
        bool has_filter = random_below(2);
        body->filter = has_filter ? random_filter() : (cellide_filter){UINT32_MAX, UINT32_MAX};
        OK(cellide_broad_phase_insert(scene->phase, &body->shape, has_filter ? &body->filter : NULL,
                                      FIRST_ID + index, &body->handle));
        return;
    }
    switch (random_below(4)) {
    case 0:
        OK(cellide_broad_phase_remove(scene->phase, body->handle));
        body->handle = 0;
        break;
    case 1:
        body->shape = random_shape(CELLIDE_KIND_POINT + random_below(3));
        OK(cellide_broad_phase_move(scene->phase, body->handle, &body->shape));
        break;
    case 2:
        body->filter = random_filter();
        OK(cellide_broad_phase_set_filter(scene->phase, body->handle, &body->filter));
        break;
    default:
        body->is_static = !body->is_static;
        OK(cellide_broad_phase_set_static(scene->phase, body->handle, body->is_static));
    }
}

// Each pair must change from the opposite state, which also rules out repeats.
static void mark(bool table[BODIES][BODIES], const cellide_id_pair *pairs, size_t count, bool state) {
    for (size_t n = 0; n < count; n++) {
        CHECK(FIRST_ID <= pairs[n].a && pairs[n].a < pairs[n].b && pairs[n].b < FIRST_ID + BODIES);
        bool *entry = &table[pairs[n].a - FIRST_ID][pairs[n].b - FIRST_ID];
        CHECK(*entry != state);
        *entry = state;
    }
}

static bool visit_pair(void *context, const cellide_id_pair *pair) {
    mark(((Scene *)context)->is_visited, pair, 1, true);
    return true;
}

static bool visit_body(void *context, uint64_t id) {
    CHECK(id - FIRST_ID < BODIES);
    Body *body = &((Scene *)context)->bodies[id - FIRST_ID];
    CHECK(!body->is_seen);
    body->is_seen = true;
    return true;
}

static bool stop_at_pair(void *visits, const cellide_id_pair *pair) {
    (void)pair;
    ++*(int *)visits;
    return false;
}

static bool stop_at_body(void *visits, uint64_t id) {
    (void)id;
    ++*(int *)visits;
    return false;
}

static void compare_pairs(Scene *scene) {
    cellide_events events;
    OK(cellide_broad_phase_update(scene->phase, &events));
    CHECK(events.began_count + events.ended_count > 0);
    mark(scene->is_paired, events.ended, events.ended_count, false);
    mark(scene->is_paired, events.began, events.began_count, true);
    memset(scene->is_visited, 0, sizeof scene->is_visited);
    OK(cellide_broad_phase_touching(scene->phase, visit_pair, scene));
    for (size_t i = 0; i < BODIES; i++) {
        for (size_t j = i + 1; j < BODIES; j++) {
            const Body *a = &scene->bodies[i];
            const Body *b = &scene->bodies[j];
            bool should_pair = a->handle && b->handle && !(a->is_static && b->is_static) &&
                               filters_allow(a->filter, b->filter) &&
                               shapes_touch(&a->shape, &b->shape, &scene->domain, 0);
            CHECK(scene->is_paired[i][j] == should_pair && scene->is_visited[i][j] == should_pair);
        }
    }
}

static void compare_query(Scene *scene, uint32_t kind) {
    cellide_shape probe = random_shape(kind);
    cellide_filter filter = random_filter();
    OK(cellide_broad_phase_query(scene->phase, &probe, &filter, visit_body, scene));
    for (Body *body = scene->bodies; body < scene->bodies + BODIES; body++) {
        CHECK(body->is_seen == (body->handle && filters_allow(filter, body->filter) &&
                                shapes_touch(&probe, &body->shape, &scene->domain, 0)));
        body->is_seen = false;
    }
}

void test_broad_phase(uint32_t backend) {
    static Scene scene;
    for (int number = 0; number < DOMAINS; number++) {
        memset(&scene, 0, sizeof scene);
        scene.domain = domain_number(number);
        OK(cellide_broad_phase_create(backend, &scene.domain, &scene.phase));
        for (int frame = 0; frame < FRAMES; frame++) {
            for (size_t body = 0; body < BODIES; body++) {
                if (frame == 0 || random_below(3) == 0) {
                    edit(&scene, body);
                }
            }
            for (uint32_t query = 0; query < 9; query++) {
                compare_query(&scene, CELLIDE_KIND_POINT + query % 3);
            }
            compare_pairs(&scene);
        }
        int visits = 0;
        cellide_shape large = {.kind = CELLIDE_KIND_SPHERE, .centre = {4, 4, 4}, .radius = 3};
        OK(cellide_broad_phase_touching(scene.phase, stop_at_pair, &visits));
        OK(cellide_broad_phase_query(scene.phase, &large, NULL, stop_at_body, &visits));
        CHECK(visits == 2);
        OK(cellide_broad_phase_destroy(scene.phase));
    }
}
