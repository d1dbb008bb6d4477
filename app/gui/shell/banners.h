#pragma once

#include <QWidget>

namespace fragscope::gui {

class Notices;

/// A banner for each notice. It takes no room when there is none.
class Banners : public QWidget {
    Q_OBJECT

public:
    explicit Banners(Notices& notices, QWidget* parent = nullptr);
};

} // namespace fragscope::gui
