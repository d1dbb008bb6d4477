#include "app/cli/command.h"
#include "engine/remote/remote.h"

#include <iostream>

namespace fragscope::cli {

Command serveCommand() {
    return {"serve", "Answer another fragscope on the standard streams; this is what --via runs", {}, [] {
                return serve(std::cin, std::cout).map([] { return ExitStatus::Done; });
            }};
}

} // namespace fragscope::cli
