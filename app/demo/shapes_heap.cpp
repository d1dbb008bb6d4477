#include "app/demo/steps.h"

#include <array>
#include <cstdint>

// The shapes inside the heap. Their classes have virtual functions, so that a report can name their objects.
namespace fragscope::demo {
namespace {

struct Record {
    virtual ~Record() = default;
};

struct Request : Record {
    std::array<char, 2000> body{};
};

struct Session : Record {
    std::array<char, 200> token{};
};

struct Thumbnail : Record {
    std::array<char, 1000> pixels{};
};

struct Server {
    std::vector<std::unique_ptr<Record>> requests;
    std::vector<std::unique_ptr<Record>> sessions;
};

/// It is never freed, so that it is still in a capture taken at exit.
Server& theServer() {
    static auto* const server = new Server;
    return *server;
}

std::string serveRequests(std::size_t count) {
    Server& server = theServer();
    server.requests.reserve(count);
    server.sessions.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        server.requests.push_back(std::make_unique<Request>());
        // Logins come in bursts, so some stretches of the heap get many sessions and others none.
        if (const std::size_t burst = i / 1500 % 5; burst < 3 && i % (5 + 24 * burst) == 0) {
            server.sessions.push_back(std::make_unique<Session>());
        }
    }
    server.sessions.push_back(std::make_unique<Session>());
    return sentence("Allocated ", count, " requests of 2 KB, with ", server.sessions.size(), " sessions among them.");
}

std::string freeRequests() {
    theServer().requests = std::vector<std::unique_ptr<Record>>();
    return "Freed the requests. The sessions stay, so the heap is full of holes and cannot shrink.";
}

std::vector<Step> heapLeak(std::size_t count) {
    return {[count] {
        static Record* volatile last = nullptr;
        for (std::size_t i = 0; i < count; ++i) {
            last = new Thumbnail;
        }
        return sentence("Allocated ", count, " thumbnails, and kept a pointer to ", last ? "only the last." : "none.");
    }};
}

} // namespace

std::vector<Step> heapHoles(std::size_t count) {
    return {[count] { return serveRequests(count); }, freeRequests};
}

std::vector<Shape> shapesOfTheHeap() {
    return {{"heap-holes", "Allocate COUNT requests and a few sessions, then free the requests", 50'000, heapHoles},
            {"heap-leak", "Allocate COUNT objects, and lose the pointers to them", 20'000, heapLeak}};
}

} // namespace fragscope::demo
