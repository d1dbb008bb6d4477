#include "engine/os/windows/system.h"

namespace fragscope {

std::string narrow(std::wstring_view text) {
    // No UTF-16 unit takes more than three bytes.
    std::string bytes(3 * text.size(), '\0');
    bytes.resize(::WideCharToMultiByte(CP_UTF8, 0, std::to_address(text.begin()), static_cast<int>(text.size()),
                                       bytes.data(), static_cast<int>(bytes.size()), nullptr, nullptr));
    return bytes;
}

} // namespace fragscope
