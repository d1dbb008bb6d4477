#include "tests/support/scratch.h"

#include <QApplication>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    // Listing the tests needs no display.
    if (GTEST_FLAG_GET(list_tests)) {
        return RUN_ALL_TESTS();
    }
    // The user's own settings and data are neither read nor written, here or in the programs that the tests start.
    const fragscope::test::Scratch settings;
    qputenv("XDG_CONFIG_HOME", settings.path().c_str());
    qputenv("XDG_DATA_HOME", settings.path().c_str());
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
