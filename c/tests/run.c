// Runs a scene, stops it, resumes it and branches it.
#include "check.h"

static const char scene[] =
    "[solver]\nname = 'impulse'\ndt = 0.125\n"
    "[[bodies]]\ncount = 40\npacking = 0.2\n"
    "[run]\nsteps = 20\n"
    "[output]\ncheckpoint = 'gas.ckpt'\n";

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

// Runs a job, checks that its summary holds `text`, and gives the summary.
static char *run(const char *path, const cellide_run_options *options, const char *text) {
    char *summary;
    OK(cellide_run(path, options, &summary));
    CHECK(strstr(summary, text) != NULL);
    return summary;
}

static bool have_same_state(const char *a, const char *b) {
    const char key[] = "\"state_hash\":";
    a = strstr(a, key);
    b = strstr(b, key);
    CHECK(a && b);
    return strncmp(a, b, strcspn(a, ",}") + 1) == 0;
}

static bool stop_at_step(void *last, const cellide_progress *progress) {
    CHECK(progress->steps + progress->steps_left == 20 && progress->time == 0.125 * progress->steps);
    return progress->steps < *(uint64_t *)last;
}

static void count_warning(void *warnings, const char *message) {
    *(int *)warnings += strstr(message, "max_rounds") != NULL;
}

static void test_refusals(cellide_run_options options) {
    char *summary;
    INVALID(cellide_run(NULL, &options, &summary), "path: is NULL");
    INVALID(cellide_run("gas.toml", NULL, &summary), "options: is NULL");
    INVALID(cellide_run("gas.toml", &options, NULL), "summary: is NULL");
    INVALID(cellide_run("\xff.toml", &options, &summary), "path: is not UTF-8");
    FAILS(cellide_run("absent.toml", &options, &summary), FILE, "absent.toml");
    write_file("bad.toml", "\ngravitty = 1\n");
    FAILS(cellide_run("bad.toml", &options, &summary), FILE, "bad.toml, line 2");
    write_file("bad.ckpt", scene);
    FAILS(cellide_run("bad.ckpt", &options, &summary), FILE, "bad.ckpt");
    CHECK(summary == NULL);
    cellide_string_free(summary);

    options.time = NAN;
    INVALID(cellide_run("gas.toml", &options, &summary), "options.time: is NaN");
    options.time = 1;
    options.steps = 1;
    INVALID(cellide_run("gas.toml", &options, &summary), "together with `steps`");
    options.backend = 3;
    INVALID(cellide_run("gas.toml", &options, &summary), "options.backend: is 3");
    options.struct_size = 0;
    INVALID(cellide_run("gas.toml", &options, &summary), "options.struct_size");
}

void test_run(void) {
    const cellide_run_options plain = {.struct_size = sizeof plain};
    write_file("gas.toml", scene);
    char *whole = run("gas.toml", &plain, "\"steps\":20,");

    uint64_t last = 7;
    char *summary;
    cellide_run_options options = plain;
    options.progress = stop_at_step;
    options.context = &last;
    FAILS(cellide_run("gas.toml", &options, &summary), INTERRUPTED, "after step 7");
    last = UINT64_MAX;
    char *resumed = run("gas.ckpt", &options, "\"steps\":20,");
    CHECK(have_same_state(whole, resumed));

    options = plain;
    options.steps = 4;
    char *longer = run("gas.ckpt", &options, "\"steps\":24,");
    CHECK(!have_same_state(whole, longer));
    options = plain;
    options.time = 1;
    options.keys = "solver.dt = 0.25";
    cellide_string_free(run("gas.ckpt", &options, "\"steps\":28,\"dt\":0.25,\"time\":4.0,"));

    int warnings = 0;
    cellide_set_warning_callback(count_warning, &warnings);
    options = plain;
    options.keys = "solver.name = 'event'\nsolver.max_rounds = 5";
    cellide_string_free(run("gas.toml", &options, "\"solver\":\"event\""));
    cellide_set_warning_callback(NULL, NULL);
    CHECK(warnings == 1);

    cellide_string_free(whole);
    cellide_string_free(resumed);
    cellide_string_free(longer);
    test_refusals(plain);
}
