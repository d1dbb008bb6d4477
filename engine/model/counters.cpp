#include "engine/model/counters.h"

namespace fragscope {

void Counters::clampTo(Bytes size) {
    for (Bytes& value : values_) {
        if (value != unknown) {
            value = std::min(value, size);
        }
    }
}

} // namespace fragscope
