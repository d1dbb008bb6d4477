#pragma once

#include "engine/model/capture.h"

namespace fragscope {

struct Name {
    Role role = Role::None;
    std::string label;
    /// Empty unless the name is a guess.
    std::string evidence;
    LabelKind kind = LabelKind::Plain;
    /// See LabelMeaning::shape.
    std::string shape;
};

/// The state that the naming rules read and write. A region keeps the first name that a rule gives it.
class NameSheet {
public:
    explicit NameSheet(CapturePtr capture);

    const Capture& capture() const { return *capture_; }
    std::size_t size() const { return traits_.size(); }
    const Region& operator[](std::size_t region) const { return capture_->regions()[region]; }

    // These predicates return false for an index past the last region.

    /// Whether the region is used and has no label yet.
    bool isUnlabelled(std::size_t region) const { return has(region, unlabelled); }
    /// Whether the region is unlabelled and private, with no owner and no role.
    bool isBlank(std::size_t region) const { return has(region, blank); }
    bool isBlankReservation(std::size_t region) const { return has(region, blank | reserved); }
    /// Whether the region is blank, committed, readable and writable, and not executable.
    bool isBlankData(std::size_t region) const { return has(region, blank | data); }
    bool isCode(std::size_t region) const { return has(region, code); }
    /// Whether the region is unlabelled, and is a mapped file or write-combined.
    bool mayBeDevice(std::size_t region) const { return has(region, unlabelled | device); }
    bool isGuard(std::size_t region) const { return has(region, guard); }
    bool isFree(std::size_t region) const { return has(region, free); }

    /// Whether the file name of some module starts with one of these, in any letter case.
    bool hasModule(std::initializer_list<std::string_view> prefixes) const;

    void name(std::size_t region, const Name& name) { this->name({region, region + 1}, name); }
    /// The regions of `span` must be unlabelled or free.
    void name(RegionSpan span, const Name& name);
    /// Names the unlabelled regions of `span`. Linux does not track allocations, so there it also groups them as one.
    void nameAsOne(RegionSpan span, const Name& name);

    CapturePtr finish() &&;

private:
    struct Renaming {
        /// It applies to the used regions in here.
        RegionSpan span;
        /// An index into `names_`.
        std::size_t name = 0;
        /// The region whose allocation they join, if they do.
        std::optional<std::size_t> head;
    };

    // Each rule looks at every region, so what they ask first is packed into a byte for each.
    static constexpr unsigned unlabelled = 1;
    static constexpr unsigned blank = 2;
    static constexpr unsigned reserved = 4;
    static constexpr unsigned data = 8;
    static constexpr unsigned code = 16;
    static constexpr unsigned device = 32;
    static constexpr unsigned guard = 64;
    static constexpr unsigned free = 128;

    static std::uint8_t traitsOf(const Region& region);
    bool has(std::size_t region, unsigned traits) const {
        return region < traits_.size() && (traits_[region] & traits) == traits;
    }

    /// Gives the regions the last name in `names_`.
    void rename(RegionSpan span, std::optional<std::size_t> head);

    CapturePtr capture_;
    std::vector<std::uint8_t> traits_;
    std::vector<Name> names_;
    std::vector<Renaming> renamings_;
};

// The rules, each in the file for its subject.
void nameReadHeaps(NameSheet& sheet);
void nameOtherHeaps(NameSheet& sheet);
void nameRecognisedHeaps(NameSheet& sheet);
void nameGpuMemory(NameSheet& sheet);
void nameControlFlowBitmap(NameSheet& sheet);
void nameGoHeap(NameSheet& sheet);
void nameJavaHeap(NameSheet& sheet);
void nameWebAssemblyMemories(NameSheet& sheet);
void nameJitCode(NameSheet& sheet);
void nameArenas(NameSheet& sheet);
void nameStacks(NameSheet& sheet);
void nameRuns(NameSheet& sheet);

} // namespace fragscope
