#include "tests/heap/runtimes.h"

#include <filesystem>

namespace fragscope::test {
namespace {

std::vector<std::string> obeyingLines(std::vector<std::string> command) {
    command.insert(command.end(), {"-c", "import sys\nfor line in sys.stdin: exec(line); print(flush=True)"});
    return command;
}

constexpr const char* keeperSource = R"(
    import java.util.*;
    import java.util.zip.Deflater;
    public class Keeper {
        static List<byte[]> arrays = new ArrayList<>();
        static List<Deflater> deflaters = new ArrayList<>();
        public static void main(String[] arguments) {
            for (int i = 0; i < 60000; ++i) arrays.add(new byte[1000]);
            Scanner input = new Scanner(System.in);
            byte[] bytes = new byte[100000];
            while (input.hasNextInt()) {
                int count = input.nextInt();
                if (count == 0) for (Deflater each : deflaters) each.end();
                for (int i = 0; i < count; ++i) {
                    Deflater deflater = new Deflater();
                    deflater.setInput(bytes);
                    deflater.deflate(new byte[1000]);
                    deflaters.add(deflater);
                }
                System.gc();
                System.out.println("done");
            }
        }
    })";

} // namespace

std::vector<std::string> runtimePrograms(std::string_view prefix, const std::string& name) {
    const char* const folder = std::getenv("FRAGSCOPE_RUNTIMES");
    if (folder == nullptr) {
        return {name};
    }
    std::vector<std::string> programs;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().filename().string().starts_with(prefix)) {
            programs.push_back(entry.path() / "bin" / name);
        }
    }
    std::ranges::sort(programs);
    return programs;
}

Python::Python(std::vector<std::string> command) : ChildProcess(obeyingLines(std::move(command))) {
    run("import ctypes, json, decimal, collections, threading");
}

std::string Python::run(const std::string& line) {
    write(line + '\n');
    return readLine();
}

PythonOnJemalloc::PythonOnJemalloc()
    : Python(
          {"env", "LD_PRELOAD=libjemalloc.so.2", "PYTHONMALLOC=malloc", "MALLOC_CONF=dirty_decay_ms:-1", "python3"}) {
    run("mallctl = ctypes.CDLL(None).mallctl; value = ctypes.c_size_t(); size = ctypes.c_size_t(8); "
        "out = (ctypes.byref(value), ctypes.byref(size))");
    run("figure = lambda name: [mallctl(b'epoch', None, None, out[0], size), mallctl(name.encode(), *out, None, None), "
        "print(value.value, end='')]");
}

Jvm::Jvm(const std::string& java, const std::vector<std::string>& flags) : folder_(java.substr(0, java.size() - 4)) {
    runProgram({folder_ + "javac", "-J-XX:TieredStopAtLevel=1", scratch_.write("Keeper.java", keeperSource)});
    std::vector<std::string> command{java, "-Xms128m", "-Xmx128m", "-cp", scratch_.path()};
    command.insert(command.end(), flags.begin(), flags.end());
    command.emplace_back("Keeper");
    process_ = std::make_unique<ChildProcess>(command);
    openDeflaters(1);
}

std::string Jvm::jcmd(const std::string& command) const {
    return runProgram({folder_ + "jcmd", id(), command}).out;
}

void Jvm::openDeflaters(int count) {
    process_->write(std::to_string(count) + '\n');
    process_->readLine();
}

} // namespace fragscope::test
