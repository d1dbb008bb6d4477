#include "app/gui/common/theme.h"
#include "app/gui/shell/main_window.h"
#include "engine/base/text.h"
#include "engine/os/files.h"
#include "engine/os/program.h"

#include <QApplication>

#include <CLI/CLI.hpp>

#include <iostream>

namespace fragscope::gui {
namespace {

constexpr int errorStatus = 2;

struct Options {
    std::vector<std::string> sources;
    std::string screenshot;
    std::string theme;
    std::string view;
    std::vector<int> size;
    TraceNaming naming;
    bool noOpenGl = false;
    bool force = false;
    bool contents = false;
};

void declare(CLI::App& parser, Options& options) {
    const std::vector<std::string> themes(enumNames<ThemeChoice>.begin(), enumNames<ThemeChoice>.end());
    parser.allow_windows_style_options(false);
    parser.set_version_flag("--version", "fragscope " FRAGSCOPE_VERSION);
    parser.add_option("SOURCE", options.sources, "A pid, a process name or a file; two go side by side")
        ->expected(0, 2)
        ->type_name("");
    parser
        .add_option("--screenshot", options.screenshot, "Save the window once it is drawn, print the renderer and exit")
        ->type_name("FILE.png");
    parser.add_option("--size", options.size, "The window's size")
        ->delimiter('x')
        ->expected(2)
        ->allow_extra_args(false)
        ->check(CLI::Range(1, 16384).description(""))
        ->type_name("WIDTHxHEIGHT");
    parser.add_option("--theme", options.theme, "Light or dark")->check(CLI::IsMember(themes))->type_name("");
    parser
        .add_option("--view", options.view,
                    "The view to open on (default: the last one chosen, or whichever suits the process)")
        ->check(CLI::IsMember(std::vector<std::string>(enumNames<View>.begin(), enumNames<View>.end())))
        ->type_name("");
    parser
        .add_option("--wrapper", options.naming.wrappers,
                    "A function that only allocates for its caller; * stands for any text")
        ->allow_extra_args(false)
        ->type_name("NAME");
    parser
        .add_option("--symbols", options.naming.symbols.folders, "A folder with debug files, for the names in a trace")
        ->allow_extra_args(false)
        ->type_name("PATH");
    parser.add_flag("--symbol-servers", options.naming.symbols.asksServers,
                    "Also ask the servers in DEBUGINFOD_URLS or _NT_SYMBOL_PATH");
    parser.add_flag("--no-opengl", options.noOpenGl, "Draw with QPainter");
    parser.add_flag("--force", options.force, "Let --screenshot replace a file that is read-only or is not a picture");
    parser.add_flag("--contents", options.contents, "Also save the programs' arguments, which can hold secrets");
}

int complain(const std::string& message) {
    std::cerr << "fragscope: " << printable(message) << '\n';
    return errorStatus;
}

int takeScreenshot(MainWindow& window, const Options& options) {
    // Wait for several idle passes of the event loop. A finished job can start another, and a change of size moves up
    // the layouts by one level in each pass.
    constexpr int quietPasses = 12;
    QTimer heartbeat;
    heartbeat.start(10);
    for (int quiet = 0; quiet < quietPasses; quiet = Job::anyRunning() ? 0 : quiet + 1) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents | QEventLoop::ExcludeUserInputEvents);
    }
    const auto& notices = window.notices().all();
    if (const auto trouble = notices.find(Topic::Opening); trouble != notices.end() && !window.hasOpenedSomething()) {
        return complain(trouble->second.text.toStdString());
    }
    const OutputRequest output{.path = pathFromUtf8(options.screenshot),
                               .writer = "fragscope --screenshot",
                               .overwrite = options.force ? Overwrite::EvenReadOnly : Overwrite::OwnKind,
                               .overwriteAdvice = "Choose another name, or add --force to replace it."};
    if (const auto saved = savePng(window.grab().toImage(), output); !saved) {
        return complain(saved.error().text());
    }
    std::cout << window.map().rendererName().toStdString() << '\n';
    return 0;
}

int run(int argc, char** argv) {
    const std::vector<std::string> words = startProgram(argc, argv);
    Options options;
    CLI::App parser("Shows where a process's memory went, and what breaks up its address space.", "fragscope");
    declare(parser, options);
    try {
        parser.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
        return parser.exit(request);
    }

    int qtArgumentCount = 1;
    const QApplication application(qtArgumentCount, argv);
    QApplication::setApplicationName("fragscope");
    Preferences preferences = Preferences::load();
    preferences.theme = enumNamed<ThemeChoice>(options.theme).value_or(preferences.theme);
    preferences.view = options.view.empty() ? preferences.view : enumNamed<View>(options.view);
    Theme::current().apply(preferences.theme);

    MainWindow window(std::move(preferences), options.noOpenGl ? MapView::Renderer::Painter : MapView::Renderer::Best,
                      options.screenshot.empty() || options.contents ? Contents::Included : Contents::LeftOut);
    if (!options.size.empty()) {
        window.resize(options.size.front(), options.size.back());
    }
    window.capturer().setNaming(options.naming);
    if (!options.sources.empty()) {
        window.capturer().open(options.sources);
    }
    window.show();
    if (!options.screenshot.empty()) {
        return takeScreenshot(window, options);
    }
    window.commands().saveArguments->setChecked(options.contents);
    window.recovery().lookForAbandoned();
    leaveConsole();
    const int status = QApplication::exec();
    window.preferences().save();
    return status;
}

} // namespace
} // namespace fragscope::gui

int main(int argc, char** argv) {
    try {
        return fragscope::gui::run(argc, argv);
    } catch (const std::exception& exception) {
        return fragscope::gui::complain(exception.what());
    }
}
