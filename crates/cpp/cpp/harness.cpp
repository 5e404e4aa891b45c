// Is linked with every program. It reads one request before any of the program's code runs, and
// reports how the run ends. `host.rs` in the crate `toolchain` describes the requests. Their one field
// is the number of a program in its binary.
#include <cxxabi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <exception>
#include <new>

extern "C" {
long long bugsmith_steps_left;
int bugsmith_choice;
int __real_main(int count, char** arguments, char** environment);
}

namespace {

// No other file can name these.
char token[64];
int answers;
long long most_steps;
bool has_tests;
int running_check;
char signal_stack[1 << 16];

void report(const char* verdict, const char* message) {
    static char text[1024];
    static char line[2 * sizeof text + sizeof token + 4];
    long long steps = most_steps - (bugsmith_steps_left < 0 ? 0 : bugsmith_steps_left);
    int length = snprintf(text, sizeof text, "%s%c%lld%c%d%c%c%.900s", verdict, 0, steps, 0, running_check, 0, 0, message);
    int end = sprintf(line, "\n%s ", token);
    for (int index = 0; index < length; index++) {
        end += sprintf(line + end, "%02x", static_cast<unsigned char>(text[index]));
    }
    line[end] = '\n';
    if (write(answers, line, end + 1) < 0) _exit(1);
}

[[noreturn]] void end_with(const char* verdict, const char* message) {
    report(verdict, message);
    _exit(0);
}

void report_exit() { report("", ""); }

void report_signal(int number) {
    char message[32];
    sprintf(message, "died by signal %d", number);
    end_with("crash", message);
}

void report_exception() {
    std::type_info* type = abi::__cxa_current_exception_type();
    if (type == nullptr) end_with("error", "called std::terminate");
    char message[512];
    const char* name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    try {
        throw;
    } catch (const std::bad_alloc&) {
        end_with("memory_limit", "");
    } catch (const std::exception& exception) {
        snprintf(message, sizeof message, "%s: %s", name ? name : type->name(), exception.what());
    } catch (...) {
        snprintf(message, sizeof message, "throws %s", name ? name : type->name());
    }
    end_with("error", message);
}

// A sanitizer keeps the signals that it has taken. It explains them, and then aborts.
void take_signals() {
    stack_t stack = {};
    sigaltstack(nullptr, &stack);
    if (stack.ss_flags & SS_DISABLE) {
        stack = {signal_stack, 0, sizeof signal_stack};
        sigaltstack(&stack, nullptr);
    }
    const int signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    for (int number : signals) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler == SIG_DFL) {
            action.sa_handler = report_signal;
            action.sa_flags = SA_ONSTACK;
            sigaction(number, &action, nullptr);
        }
    }
}

__attribute__((constructor(101))) void read_request() {
    int requests;
    char request[256] = {};
    char start[8];
    sscanf(getenv("BUGSMITH_PIPES"), "%d %d", &requests, &answers);
    if (write(answers, "\n", 1) < 0 || read(requests, request, sizeof request - 1) <= 0) _exit(1);
    sscanf(request, "%63s %lld %7s %*s %x", token, &most_steps, start, &bugsmith_choice);
    memset(request, 0, sizeof request);
    has_tests = strcmp(start, "tests") == 0;
    bugsmith_steps_left = most_steps;

    take_signals();
    std::set_terminate(report_exception);
    atexit(report_exit);
}

}  // namespace

extern "C" {

void bugsmith_start(int check) { running_check = check; }

void bugsmith_stop() { end_with("timeout", ""); }

// The linker puts this in the place of `main`. Only here does a run pass, so `exit(0)` is no pass.
int __wrap_main(int count, char** arguments, char** environment) {
    int status = __real_main(count, arguments, environment);
    if (!has_tests) return status;
    if (status == 0) end_with("pass", "");
    char message[48];
    sprintf(message, "the tests returned %d", status);
    end_with("fail", message);
}

void __assert_fail(const char*, const char*, unsigned, const char*) { end_with("fail", "Assertion failed"); }

// The jail hides the environment from a sanitizer, so it gets its options here.
const char* __asan_default_options() {
    return "abort_on_error=1:detect_leaks=0:symbolize=0:handle_sigill=1:malloc_context_size=0:print_legend=0:"
           "quarantine_size_mb=32:max_allocation_size_mb=4096:detect_stack_use_after_return=0";
}

const char* __ubsan_default_options() { return "abort_on_error=1:symbolize=0"; }
}
