// Is linked with a function's tests. It makes the file that its argument names once they have returned 0.
#include <fcntl.h>
#include <unistd.h>

extern "C" int __real_main(int count, char** arguments, char** environment);

// The linker puts this in the place of `main`.
extern "C" int __wrap_main(int, char** arguments, char** environment) {
    const char* mark = arguments[1];
    arguments[1] = nullptr;
    _exit(__real_main(1, arguments, environment) != 0 || creat(mark, 0600) < 0);
}
