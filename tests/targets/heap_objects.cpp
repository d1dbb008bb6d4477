// A C++ program whose heap is full of objects, text and standard containers. With the argument "leak" it also loses
// some objects. It prints a line when it is ready, and ends with its input.

#include <array>
#include <deque>
#include <functional>
#include <future>
#include <iostream>
#include <list>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace zoo {
namespace {

struct Animal {
    virtual ~Animal() = default;
};

struct Tagged {
    virtual ~Tagged() = default;
    int tag = 0;
};

struct Cat : Animal {
    std::array<char, 80> fur{};
};

/// Held through its second base, so the pointer leads into the middle of the block.
struct Dog : Animal, Tagged {};

template <int Legs>
struct Bug : Animal {};

struct Stray : Animal {
    std::array<char, 180> fur{};
    /// Only the lost object points to this.
    std::unique_ptr<Animal> flea = std::make_unique<Bug<6>>();
};

struct Everything {
    std::vector<std::unique_ptr<Animal>> animals;
    std::vector<std::unique_ptr<Tagged>> tagged;
    std::vector<std::shared_ptr<Cat>> shared;
    std::list<std::string> list;
    std::deque<std::vector<int>> deque;
    std::map<std::string, std::set<int>> map;
    std::unordered_map<int, std::function<std::size_t()>> callbacks;

    void fill() {
        for (int i = 0; i < 3000; ++i) {
            const std::string text = "A secret of some length, number " + std::to_string(i);
            animals.push_back(std::make_unique<Cat>());
            tagged.push_back(std::make_unique<Dog>());
            shared.push_back(std::make_shared<Cat>());
            list.push_back(text);
            deque.emplace_back(i % 300);
            map[text] = {i, -i};
            callbacks[i] = [text] { return text.size(); };
        }
    }
};

[[gnu::noinline]] void loseStrays(int count) {
    static Animal* volatile last = nullptr;
    for (int i = 0; i < count; ++i) {
        last = new Stray;
    }
    static_cast<void>(last);
}

} // namespace
} // namespace zoo

// NOLINTNEXTLINE(bugprone-exception-escape): ending the program is the right answer to any
int main(int argc, char** /*argv*/) {
    zoo::Everything own;
    own.fill();
    std::promise<void> filled;
    std::promise<void> done;
    std::thread worker([&] {
        thread_local zoo::Everything ofTheThread;
        ofTheThread.fill();
        filled.set_value();
        done.get_future().wait();
    });
    filled.get_future().wait();
    zoo::loseStrays(argc > 1 ? 5001 : 0);
    std::cout << "ready\n" << std::flush;
    std::cin.get();
    done.set_value();
    worker.join();
    return 0;
}
