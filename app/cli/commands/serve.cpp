#include "app/cli/command.h"
#include "engine/remote/remote.h"

#include <iostream>

namespace fragscope::cli {

Command serveCommand() {
    return {"serve", "Answer another fragscope over standard input and output. --via runs this command", {}, [] {
                return serve(std::cin, std::cout).map([] { return ExitStatus::Done; });
            }};
}

} // namespace fragscope::cli
