#include <chrono>
#include <cstdio>
#include <thread>

// It lasts long enough for a capture.
int main() {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    std::puts("static");
    return 3;
}
