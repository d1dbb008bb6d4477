#include "engine/model/region.h"

namespace fragscope {

Type typeOf(const Region& region) {
    if (!region.isUsed()) {
        return region.isFree() ? Type::Free : Type::Unknown;
    }
    if (region.role == Role::Heap) {
        return Type::Heap;
    }
    if (region.role == Role::Stack || (region.role == Role::Guard && (region.threadId != 0 || region.isGuess()))) {
        return Type::Stack;
    }
    if (region.kind == Kind::Image) {
        return Type::Image;
    }
    if (region.kind == Kind::Mapped) {
        return region.ownerIsFile ? Type::MappedFile : Type::Shareable;
    }
    return Type::Private;
}

bool isPrivateCommit(const Region& region) {
    const bool writable = region.protection && region.protection->write;
    return region.state == State::Committed && !region.shared && (region.kind == Kind::Private || writable);
}

} // namespace fragscope
