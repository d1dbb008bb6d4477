#pragma once

#include "engine/analysis/space/free_space.h"

#include <QWidget>

namespace fragscope::gui {

/// A bar chart of the number of blocks in each size class.
class Histogram : public QWidget {
    Q_OBJECT

public:
    explicit Histogram(const QString& name, QWidget* parent = nullptr);

    void setClasses(std::vector<SizeClass> classes);

Q_SIGNALS:
    /// A bar was clicked. It covers the sizes from `least` up to, but not including, `limit`.
    void sizesPicked(fragscope::Bytes least, fragscope::Bytes limit);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QRect slotOf(std::size_t index) const;
    std::size_t classAt(int x) const;
    QString describe(std::size_t index) const;

    std::vector<SizeClass> classes_;
};

} // namespace fragscope::gui
