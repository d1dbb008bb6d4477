#include "app/system/system.h"

#include <csignal>

#ifdef FRAGSCOPE_STATIC
#include <nss.h>
#endif

namespace fragscope {

std::vector<std::string> startProgram(int argc, char** argv) {
    // Past a file-size limit, fail and clean up as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
#ifdef FRAGSCOPE_STATIC
    // Any other source of user names would load a library built for another glibc.
    __nss_configure_lookup("passwd", "files");
#endif
    return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

// A terminal is the user's own way to end a program here.
void leaveConsole() {}

// A desktop program should not run as root, so the advice is to capture with sudo.
bool canStartElevated() {
    return false;
}

bool startElevated(const std::string& /*argument*/) {
    return false;
}

} // namespace fragscope
