#pragma once

#include "engine/analysis/space/free_space.h"

#include <QWidget>

namespace fragscope::gui {

/// How many blocks there are of each size.
class Histogram : public QWidget {
    Q_OBJECT

public:
    explicit Histogram(const QString& name, QWidget* parent = nullptr);

    void setClasses(std::vector<SizeClass> classes);

Q_SIGNALS:
    /// The sizes that a clicked bar stands for, from `least` up to, and not including, `limit`.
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
