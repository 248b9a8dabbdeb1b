// Casts against distances that are known in closed form.
#include "check.h"

typedef struct {
    cellide_hit hits[8];
    size_t count;
    size_t wanted;
} Hits;

typedef struct {
    uint32_t action;
    // What the test adds to the distance of body 1, as if its real shape lay deep inside.
    double depth;
} Answer;

static bool is_near(double a, double b) {
    return fabs(a - b) < 1e-12;
}

static bool collect(void *context, const cellide_hit *hit) {
    Hits *found = context;
    found->hits[found->count++] = *hit;
    return found->count < found->wanted;
}

static uint32_t test_hit(void *context, const cellide_hit *hit, double *distance) {
    const Answer *answer = context;
    CHECK(*distance == hit->distance);
    if (hit->id != 1) {
        return CELLIDE_CAST_ACTION_CLIP;
    }
    *distance += answer->depth;
    return answer->action;
}

static uint32_t stop_at_once(void *calls, const cellide_hit *hit, double *distance) {
    (void)hit;
    *distance = 50;
    ++*(int *)calls;
    return CELLIDE_CAST_ACTION_STOP;
}

// A callback may read the broad phase, and may neither change nor destroy it.
static bool call_back_in(void *phase, const cellide_hit *hit) {
    cellide_cast ray = {.shape = {.kind = CELLIDE_KIND_POINT}, .direction = {1}, .max_distance = 9};
    cellide_hit inner;
    OK(cellide_broad_phase_cast(phase, &ray, NULL, NULL, NULL, &inner));
    CHECK(inner.body == hit->body);
    FAILS(cellide_broad_phase_remove(phase, hit->body), BUSY, "in use");
    FAILS(cellide_broad_phase_destroy(phase), BUSY, "in use");
    return false;
}

static void test_images(void) {
    cellide_domain ring = {.dim = 2, .boundaries = {CELLIDE_BOUNDARY_PERIODIC}, .max = {10}};
    cellide_shape disk = {.kind = CELLIDE_KIND_SPHERE, .centre = {5, 0, 99}, .radius = 1};
    cellide_cast ray = {.shape = {.kind = CELLIDE_KIND_POINT}, .direction = {-1}, .max_distance = 20};
    cellide_broad_phase *phase;
    cellide_body_handle body;
    Hits found = {.wanted = 8};
    OK(cellide_broad_phase_create(CELLIDE_BACKEND_CPU, &ring, &phase));
    OK(cellide_broad_phase_insert(phase, &disk, NULL, 7, &body));
    OK(cellide_broad_phase_cast_all(phase, &ray, NULL, collect, &found));
    CHECK(found.count == 2 && is_near(found.hits[0].distance, 4) && is_near(found.hits[1].distance, 14));
    CHECK(found.hits[0].shift[0] == -10 && found.hits[1].shift[0] == -20);
    ray.max_distance = INFINITY;
    INVALID(cellide_broad_phase_cast_all(phase, &ray, NULL, collect, &found), "max_distance");
    OK(cellide_broad_phase_destroy(phase));
}

void test_casts(void) {
    // Along x: body 1 is a sphere from 4 to 6, body 2 a box from 8 to 9, and body 3 a sphere from 18 to 22.
    cellide_shape shapes[3] = {
        {.kind = CELLIDE_KIND_SPHERE, .centre = {5}, .radius = 1},
        {.kind = CELLIDE_KIND_BOX, .min = {8, -1, -1}, .max = {9, 1, 1}},
        {.kind = CELLIDE_KIND_SPHERE, .centre = {20}, .radius = 2},
    };
    cellide_domain open = {.dim = 3};
    cellide_broad_phase *phase;
    cellide_body_handle bodies[3];
    OK(cellide_broad_phase_create(CELLIDE_BACKEND_CPU, &open, &phase));
    for (uint32_t n = 0; n < 3; n++) {
        cellide_filter filter = {1u << n, UINT32_MAX};
        OK(cellide_broad_phase_insert(phase, &shapes[n], &filter, n + 1, &bodies[n]));
    }

    cellide_cast ray = {.shape = {.kind = CELLIDE_KIND_POINT}, .direction = {3}, .max_distance = INFINITY};
    cellide_hit hit;
    OK(cellide_broad_phase_cast(phase, &ray, NULL, NULL, NULL, &hit));
    CHECK(hit.body == bodies[0] && hit.id == 1 && is_near(hit.distance, 4));
    OK(cellide_broad_phase_cast(phase, &ray, &(cellide_filter){1, 4}, NULL, NULL, &hit));
    CHECK(hit.body == bodies[2] && hit.id == 3 && is_near(hit.distance, 18));

    OK(cellide_broad_phase_cast(phase, &ray, NULL, test_hit, &(Answer){CELLIDE_CAST_ACTION_SKIP, 0}, &hit));
    CHECK(hit.id == 2 && is_near(hit.distance, 8));
    OK(cellide_broad_phase_cast(phase, &ray, NULL, test_hit, &(Answer){CELLIDE_CAST_ACTION_CLIP, 0.5}, &hit));
    CHECK(hit.id == 1 && is_near(hit.distance, 4.5));
    OK(cellide_broad_phase_cast(phase, &ray, NULL, test_hit, &(Answer){CELLIDE_CAST_ACTION_CLIP, 5}, &hit));
    CHECK(hit.id == 2 && is_near(hit.distance, 8));
    int calls = 0;
    OK(cellide_broad_phase_cast(phase, &ray, NULL, stop_at_once, &calls, &hit));
    CHECK(calls == 1 && hit.body != 0 && hit.distance == 50);
    INVALID(cellide_broad_phase_cast(phase, &ray, NULL, test_hit, &(Answer){3, 0}, &hit), "is 3");
    CHECK(hit.body == 0);
    Answer not_a_number = {CELLIDE_CAST_ACTION_CLIP, NAN};
    INVALID(cellide_broad_phase_cast(phase, &ray, NULL, test_hit, &not_a_number, &hit), "NaN");

    Hits found = {.wanted = 8};
    OK(cellide_broad_phase_cast_all(phase, &ray, NULL, collect, &found));
    CHECK(found.count == 3);
    for (size_t n = 0; n < 3; n++) {
        CHECK(found.hits[n].body == bodies[n] && is_near(found.hits[n].distance, (double[]){4, 8, 18}[n]));
    }
    found = (Hits){.wanted = 1};
    OK(cellide_broad_phase_cast_all(phase, &ray, &(cellide_filter){1, 6}, collect, &found));
    CHECK(found.count == 1 && found.hits[0].id == 2);
    OK(cellide_broad_phase_cast_all(phase, &ray, NULL, call_back_in, phase));
    CHECK(strstr(cellide_last_error(), "in use") != NULL);

    // The swept sphere meets body 1 at the corner of a 3-4-5 triangle.
    cellide_cast sweep = ray;
    sweep.shape = (cellide_shape){.kind = CELLIDE_KIND_SPHERE, .centre = {0, 1.5, 0}, .radius = 1.5};
    OK(cellide_broad_phase_cast(phase, &sweep, NULL, NULL, NULL, &hit));
    CHECK(hit.id == 1 && is_near(hit.distance, 3));
    sweep.shape = (cellide_shape){.kind = CELLIDE_KIND_BOX, .min = {-1, -1, -1}, .max = {1.5, 1, 1}};
    OK(cellide_broad_phase_cast(phase, &sweep, NULL, NULL, NULL, &hit));
    CHECK(hit.id == 1 && is_near(hit.distance, 2.5));
    sweep.max_distance = 2;
    OK(cellide_broad_phase_cast(phase, &sweep, NULL, NULL, NULL, &hit));
    CHECK(hit.body == 0);

    OK(cellide_broad_phase_destroy(phase));
    test_images();
}
