#include "engine/trace/linux/shared_ring.h"

#include "engine/os/file_system.h"
#include "engine/trace/hooked_process.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace fragscope {
namespace {

shmid_ds statusOf(int id) {
    shmid_ds status{};
    ::shmctl(id, IPC_STAT, &status);
    return status;
}

/// Holds `pulse` as a robust futex until `end`. If the program dies first, the kernel clears it. A pthread mutex would
/// do the same, but would keep pointers where the target can change them.
void holdPulse(std::atomic<std::uint32_t>& pulse, std::promise<void> held, const std::future<void>& end) {
    static thread_local robust_list entry;
    static thread_local robust_list_head list;
    entry.next = &list.list;
    list = {{&entry}, reinterpret_cast<char*>(&pulse) - reinterpret_cast<char*>(&entry), nullptr};
    ::syscall(SYS_set_robust_list, &list, sizeof(list));
    pulse = static_cast<std::uint32_t>(::syscall(SYS_gettid));
    held.set_value();
    end.wait();
    pulse = 0;
    list.list.next = &list.list;
}

} // namespace

Result<std::unique_ptr<SharedRing>> SharedRing::make(std::size_t size) {
    const int id = ::shmget(IPC_PRIVATE, size, IPC_CREAT | S_IRUSR | S_IWUSR);
    void* const memory = id < 0 ? MAP_FAILED : ::shmat(id, nullptr, 0);
    const std::error_code error(errno, std::generic_category());
    // Linux still lets the target attach it.
    ::shmctl(id, IPC_RMID, nullptr);
    if (memory == MAP_FAILED) {
        return fail(Cause::System, "Cannot make the memory to share with the program: " + messageFor(error) + '.');
    }
    return std::make_unique<SharedRing>(id, memory, size);
}

// The id is the target's word, so the memory must be of the kind that the hook makes.
std::unique_ptr<SharedRing> SharedRing::ofChild(int id, std::size_t size) {
    const shmid_ds status = statusOf(id);
    const bool isARing = status.shm_segsz == size && (status.shm_perm.mode & SHM_DEST) != 0 && status.shm_nattch == 1 &&
                         status.shm_cpid == status.shm_lpid;
    void* const memory = isARing ? ::shmat(id, nullptr, 0) : MAP_FAILED;
    return memory == MAP_FAILED ? nullptr : std::make_unique<SharedRing>(id, memory, size);
}

// A program that runs on keeps the ring mapped, so the memory of its words is given back here.
SharedRing::~SharedRing() {
    end_.set_value();
    pulse_ = {};
    ::madvise(ring().words(), size_ - sizeof(hook::Ring), MADV_REMOVE);
    ::shmdt(memory_);
}

Pid SharedRing::maker() const {
    return static_cast<Pid>(statusOf(id_).shm_cpid);
}

void SharedRing::giveTo(std::uint32_t user) const {
    shmid_ds status = statusOf(id_);
    status.shm_perm.uid = user;
    ::shmctl(id_, IPC_SET, &status);
}

hook::Ring& SharedRing::layOut(const Shape& shape, const std::filesystem::path& hookFolder, Pid target) {
    hook::Ring& ring = layOutRing(memory_, shape.wordCount, shape.options, static_cast<Pid>(::getpid()));
    ring.lobbyId = shape.lobbyId;
    ring.targetPid = target;
    hookFolder.native().copy(ring.folder.data(), ring.folder.size() - 1);
    std::promise<void> held;
    const std::future<void> isHeld = held.get_future();
    pulse_ = std::async(std::launch::async, holdPulse, std::ref(ring.pulse), std::move(held), end_.get_future());
    isHeld.wait();
    return ring;
}

void SharedRing::sleep(Duration longest) const {
    const timespec timeout{0, std::chrono::nanoseconds(longest).count()};
    ::syscall(SYS_futex, &ring().readerIsIdle, FUTEX_WAIT, 1, &timeout);
}

} // namespace fragscope
