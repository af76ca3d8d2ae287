/* Names the code whose sizes the compiler's -D options give. It is never run. */
#include "sdecert.h"

#define JOINED(name, size) &name##size
#define CODE(name, size) JOINED(name, size)

int main(void) {
    int status = 0;
#ifdef LEARNER
    sdecert_monitor_config monitor_config = {.learners = {CODE(sdecert_learner_, LEARNER)}};
#ifdef SECOND_LEARNER
    monitor_config.learners[1] = CODE(sdecert_learner_, SECOND_LEARNER);
#endif
#ifdef FILTER
    monitor_config.learners[2] = CODE(sdecert_filter_, FILTER);
#endif
#ifdef SECOND_FILTER
    monitor_config.learners[3] = CODE(sdecert_filter_, SECOND_FILTER);
#endif
    sdecert_monitor *monitor;
    status |= sdecert_monitor_init(&monitor_config, NULL, 0, &monitor);
    status |= sdecert_monitor_push(monitor, NULL, NULL);
    status |= sdecert_monitor_seal(monitor);
    status |= sdecert_monitor_certificate(monitor, 0, NULL);
#endif
#ifdef SMOOTHER
    sdecert_window_config window_config = {.smoother = CODE(sdecert_smoother_, SMOOTHER)};
    sdecert_window *window;
    status |= sdecert_window_init(&window_config, NULL, 0, &window);
    status |= sdecert_window_next_wake(window, NULL);
    status |= sdecert_window_record(window, NULL, 0);
    status |= sdecert_window_work(window, 0, NULL);
    status |= sdecert_window_certificate(window, NULL);
    status |= sdecert_window_estimate(window, 0, 0, NULL);
#ifdef SECOND_SMOOTHER
    window_config.smoother = CODE(sdecert_smoother_, SECOND_SMOOTHER);
    status |= sdecert_window_init(&window_config, NULL, 0, &window);
#endif
#endif
    return status;
}
