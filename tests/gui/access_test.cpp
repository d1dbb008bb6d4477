#include "app/gui/common/theme.h"
#include "engine/os/files.h"
#include "engine/trace/tracer.h"
#include "tests/gui/window_fixture.h"

#include <QAbstractButton>
#include <QAccessible>
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QTabWidget>
#include <QToolButton>
#include <QtTest/qtestkeyboard.h>

#include <set>

namespace fragscope::test {
namespace {

QString nameOf(QWidget& widget) {
    return QAccessible::queryAccessibleInterface(&widget)->text(QAccessible::Name);
}

bool isControl(const QWidget& widget) {
    // These are parts of another control, which has the name and the keys.
    const bool isPart = qobject_cast<const QLineEdit*>(widget.parent()) != nullptr ||
                        qobject_cast<const QHeaderView*>(&widget) != nullptr || widget.focusProxy() != nullptr;
    return widget.isVisible() && widget.isEnabled() && !isPart &&
           (qobject_cast<const QAbstractButton*>(&widget) != nullptr || (widget.focusPolicy() & Qt::TabFocus) != 0);
}

bool isInAMenu(const QWidget& control) {
    const auto* const button = qobject_cast<const QToolButton*>(&control);
    return button != nullptr && button->defaultAction() != nullptr &&
           std::ranges::any_of(button->defaultAction()->associatedObjects(),
                               [](QObject* owner) { return qobject_cast<QMenu*>(owner) != nullptr; });
}

/// Every control on screen has a name, and Tab or a menu leads to it.
void expectAccessible(QWidget& window, const char* screen) {
    window.activateWindow();
    QApplication::processEvents();
    std::set<const QWidget*> tabbedTo;
    for (int i = 0; i < 80; ++i) {
        QTest::keyClick(window.focusWidget() ? window.focusWidget() : &window, Qt::Key_Tab);
        tabbedTo.insert(window.focusWidget());
    }
    int controls = 0;
    for (QWidget* const widget : window.findChildren<QWidget*>()) {
        if (isControl(*widget)) {
            ++controls;
            const std::string which = fmt::format("{} \"{}\" on {}", widget->metaObject()->className(),
                                                  nameOf(*widget).toStdString(), screen);
            EXPECT_FALSE(nameOf(*widget).isEmpty()) << which << " has no name";
            EXPECT_TRUE(tabbedTo.contains(widget) || isInAMenu(*widget)) << which << " is out of the keyboard's reach";
        }
    }
    EXPECT_GT(controls, 1) << screen;
}

class Access : public WindowFixture {
protected:
    void expectEachPanelAccessible() {
        auto& tabs = *window.findChild<QTabWidget*>();
        for (int i = 0; i < tabs.count(); ++i) {
            press(static_cast<Qt::Key>(Qt::Key_1 + i), Qt::ControlModifier);
            expectAccessible(window, qPrintable(tabs.tabText(i)));
        }
    }
};

TEST_F(Access, ThePickerTheSystemPageAndTheForms) {
    open({"no-such-source"});
    expectAccessible(window, "the picker");
    const auto checkAndClose = [](QDialog& dialog) {
        expectAccessible(dialog, qPrintable(dialog.windowTitle()));
        dialog.reject();
    };
    const auto checkFormBehind = [&](const QString& text) {
        answerDialogs({checkAndClose});
        click(visible<QAbstractButton>([&](const QAbstractButton& button) { return button.text().startsWith(text); }));
    };
    checkFormBehind("Launch and trace");
    checkFormBehind("Remote");
    press(Qt::Key_Y, Qt::ControlModifier);
    expectAccessible(window, "the System page");
    checkFormBehind("Listen");
}

TEST_F(Access, AnEmptyCheckBoxShowsInTheDarkTheme) {
    gui::Theme::current().apply(ThemeChoice::Dark);
    open(target);
    press(Qt::Key_4, Qt::ControlModifier);
    auto& box = visible<QCheckBox>([](const QWidget&) { return true; });
    const QImage picture = box.grab().toImage();
    int lightest = 0;
    for (int x = 0; x < 6; ++x) {
        lightest = std::max(lightest, picture.pixelColor(x, picture.height() / 2).lightness());
    }
    EXPECT_GT(lightest, toColor(Colours::dark().background).lightness() + 60);
}

TEST_F(Access, AZoomedComparisonWithinATrace) {
    const std::string file = scratch.path("trace");
    valueOf(trace({.launch = {.command = {productPath("fragscope-demo"), "failed-request", "--every", "1ms", "--exit"},
                              .streams = Subprocess::Streams::Aside},
                   .options = {.heap = true},
                   .output = {pathFromUtf8(file)}},
                  Progress()));
    open({file});
    window.timeline().seek(0, true);
    settle();
    wheel(map().mapTo(&window, map().rect().center() + QPoint(100, 0)), 3);
    expectEachPanelAccessible();
}

} // namespace
} // namespace fragscope::test
