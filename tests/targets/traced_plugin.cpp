#include "tests/targets/traced.h"

#include <cstdlib>

#ifdef _WIN32
#include <windows.h>

// This call is traced only if the hook has patched the plugin's own import table.
extern "C" __declspec(dllexport) void pluginWork() {
    say("plugin", ::HeapAlloc(::GetProcessHeap(), 0, 6006), 6006);
    std::fflush(stdout);
}
#else
extern "C" void pluginWork() {
    say("plugin", std::malloc(6006), 6006);
}
#endif
