#include "engine/model/protection.h"

namespace fragscope {

std::string formatProtection(Protection protection) {
    std::string text{protection.read ? 'r' : '-', protection.write ? 'w' : '-', protection.execute ? 'x' : '-'};
    text += protection.copyOnWrite ? "+copy" : "";
    text += protection.guard ? "+guard" : "";
    text += protection.noCache ? "+nocache" : "";
    text += protection.writeCombine ? "+writecombine" : "";
    return text;
}

std::optional<Protection> parseProtection(std::string_view text) {
    if (text.size() < 3) {
        return std::nullopt;
    }
    const auto mentions = [text](std::string_view word) { return text.find(word) != std::string_view::npos; };
    const Protection protection{.read = text[0] == 'r',
                                .write = text[1] == 'w',
                                .execute = text[2] == 'x',
                                .copyOnWrite = mentions("+copy"),
                                .guard = mentions("+guard"),
                                .noCache = mentions("+nocache"),
                                .writeCombine = mentions("+writecombine")};
    return formatProtection(protection) == text ? std::optional(protection) : std::nullopt;
}

} // namespace fragscope
