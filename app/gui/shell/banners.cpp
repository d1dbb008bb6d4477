#include "app/gui/shell/banners.h"

#include "app/gui/common/notices.h"
#include "app/gui/common/plain_text.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QToolButton>

namespace fragscope::gui {
namespace {

QWidget* makeBanner(Notices& notices, Topic topic, const Notice& notice) {
    auto* const banner = new QFrame;
    banner->setObjectName("banner");
    banner->setProperty("trouble", notice.isTrouble);
    auto* const row = new QHBoxLayout(banner);
    row->setContentsMargins(16, 5, 8, 5);

    QLabel* const text = plainLabel(notice.text);
    text->setWordWrap(true);
    text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // Otherwise one long path would set the window's minimum width.
    text->setMinimumWidth(1);
    row->addWidget(text, 1);
    for (const auto& [label, action] : notice.buttons) {
        auto* const button = new QPushButton(label);
        QObject::connect(button, &QPushButton::clicked, banner, action);
        row->addWidget(button);
    }
    auto* const dismiss = new QAction(Banners::tr("Dismiss"), banner);
    QObject::connect(dismiss, &QAction::triggered, banner, [&notices, topic] { notices.dismiss(topic); });
    row->addWidget(quietButton(dismiss));
    return banner;
}

} // namespace

Banners::Banners(Notices& notices, QWidget* parent) : QWidget(parent) {
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    connect(&notices, &Notices::changed, this, [&notices, column] {
        while (const std::unique_ptr<QLayoutItem> old{column->takeAt(0)}) {
            old->widget()->hide();
            old->widget()->deleteLater();
        }
        for (const auto& [topic, notice] : notices.all()) {
            column->addWidget(makeBanner(notices, topic, notice));
        }
    });
}

} // namespace fragscope::gui
