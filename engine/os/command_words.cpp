#include "engine/base/text.h"
#include "engine/os/subprocess.h"

namespace fragscope {

Result<std::vector<std::string>> wordsOf(std::string_view command, std::string advice) {
    std::vector<std::string> words;
    bool inWord = false;
    char quote = '\0';
    for (const char c : withPlainSpaces(command)) {
        const bool separates = quote == '\0' && trimmed({&c, 1}).empty();
        if (!separates && !inWord) {
            words.emplace_back();
        }
        inWord = !separates;
        if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
            quote = quote == '\0' ? c : '\0';
        } else if (inWord) {
            words.back() += c;
        }
    }
    if (quote != '\0' || words.empty()) {
        return fail(Cause::BadInput,
                    words.empty() ? "The command is empty." : "The command has a quote that is not closed.",
                    std::move(advice));
    }
    return words;
}

} // namespace fragscope
