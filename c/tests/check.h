// What the test programs share: assertions, random bodies, and the brute-force test of a pair.
#ifndef CHECK_H
#define CHECK_H

#include <cellide.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == CELLIDE_STATUS_OK)
// The call must fail with this status, and with a message that holds this text.
#define FAILS(call, status, text) \
    CHECK((call) == CELLIDE_STATUS_##status && strstr(cellide_last_error(), text) != NULL)
#define INVALID(call, text) FAILS(call, INVALID_ARGUMENT, text)

void check(bool holds, const char *condition, const char *file, int line);

// Random lengths are multiples of 1/16. A float holds them, their arithmetic is exact, and many
// bodies only just touch.
uint32_t random_below(uint32_t limit);
double random_length(double limit);
cellide_shape random_shape(uint32_t kind);
cellide_filter random_filter(void);

// Open, partly periodic and tilted domains, in 2D and 3D. Random shapes lie in and around their box.
enum { DOMAINS = 6 };
cellide_domain domain_number(int number);

bool filters_allow(cellide_filter a, cellide_filter b);
bool shapes_touch(const cellide_shape *a, const cellide_shape *b, const cellide_domain *domain,
                  double margin);

void test_broad_phase(uint32_t backend);
void test_casts(void);
void test_errors(void);
void test_neighbours(uint32_t backend);
void test_pairs(uint32_t backend);
void test_run(void);

#endif
